package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Routes each operation to the part of the current scenario that answers it. */
public final class Interpreter implements UnaryOperator<JsonNode> {
  private final boolean nativeOrder;
  private Cluster cluster;
  private Applications applications;
  private Nodes nodes;
  private Queues queues;
  private Preemption preemption;

  public Interpreter(boolean nativeOrder) {
    this.nativeOrder = nativeOrder;
  }

  @Override
  public JsonNode apply(JsonNode op) {
    try {
      return Json.text(op, "op").equals("configure") ? configure(op) : run(op);
    } catch (InvalidOp e) {
      return Json.error(e.getMessage());
    } catch (Exception e) {
      return Json.error(e.toString());
    }
  }

  private JsonNode configure(JsonNode op) throws Exception {
    cluster = null;
    String allocations = Json.text(op, "allocations");
    Map<String, String> site = new HashMap<>();
    op.path("site").fieldNames().forEachRemaining(k -> site.put(k, Json.text(op.get("site"), k)));
    try {
      cluster = new Cluster(allocations, site, nativeOrder);
    } catch (Cluster.Refused e) {
      return Json.rejected();
    }
    applications = new Applications(cluster);
    nodes = new Nodes(cluster, applications);
    preemption = new Preemption(cluster, applications);
    queues = new Queues(cluster, preemption);
    return Json.object();
  }

  private JsonNode run(JsonNode op) throws Exception {
    if (cluster == null) {
      throw new InvalidOp("no scheduler is running: the last configure failed");
    }
    if (op.has("t")) {
      cluster.advanceTo(Json.wide(op, "t"));
    }
    String name = Json.text(op, "op");
    return switch (name) {
      case "add_node" -> nodes.add(op);
      case "remove_node" -> nodes.remove(op);
      case "resize_node" -> nodes.resize(op);
      case "heartbeat" -> nodes.heartbeat(op);
      case "offer" -> nodes.offer(op);
      case "submit" -> applications.submit(op);
      case "new_attempt" -> applications.newAttempt(op);
      case "ask" -> applications.ask(op);
      case "release" -> applications.release(op);
      case "blacklist" -> applications.blacklist(op);
      case "move" -> applications.move(op);
      case "finish" -> applications.finish(op);
      case "update" -> queues.update();
      case "reload" -> queues.reload(op);
      case "remove_empty_queues" -> queues.removeEmpty();
      case "preempt" -> preemption.preempt();
      case "kill_due" -> preemption.killDue();
      case "timed" -> timed(op);
      default -> throw new InvalidOp("unknown op " + name);
    };
  }

  private JsonNode timed(JsonNode batch) {
    InvalidOp.unless(batch.path("ops").isArray(), "%s must be a list", "ops");
    for (JsonNode op : batch.get("ops")) {
      String name = op.path("op").asText();
      InvalidOp.unless(!name.equals("configure"), "%s cannot be timed", name);
    }
    long before = cluster.stopwatch.nanos();
    ArrayNode answers = Json.object().arrayNode();
    for (JsonNode op : batch.get("ops")) {
      answers.add(apply(op));
    }
    ObjectNode answer = Json.object().put("nanos", cluster.stopwatch.nanos() - before);
    return answer.set("answers", answers);
  }
}
