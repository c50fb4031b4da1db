package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSSchedulerNode;

/** The operations of nodes, and the collection of the containers that they are given. */
final class Nodes {
  private final Cluster cluster;
  private final Applications applications;
  private final Map<String, FSSchedulerNode> live = new HashMap<>();

  Nodes(Cluster cluster, Applications applications) {
    this.cluster = cluster;
    this.applications = applications;
  }

  private FSSchedulerNode named(JsonNode op) {
    String name = Json.text(op, "node");
    FSSchedulerNode node = live.get(name);
    InvalidOp.unless(node != null, "unknown node %s", name);
    return node;
  }

  JsonNode add(JsonNode op) throws Exception {
    String name = Json.text(op, "node");
    InvalidOp.unless(!live.containsKey(name), "node %s is already there", name);
    // The constructors would insist on a rack that looks like a path.
    Node place = new NodeBase();
    place.setNetworkLocation(Json.text(op, "rack"));
    NodeId id = NodeId.newInstance(name, 0);
    RMNode node = new RMNodeImpl(id, cluster.context, name, 0, 0, place, Amounts.read(op), "");
    cluster.send(new NodeAddedSchedulerEvent(node));
    live.put(name, cluster.scheduler.getNodeTracker().getNode(id));
    return Json.object();
  }

  JsonNode remove(JsonNode op) throws Exception {
    RMNode node = named(op).getRMNode();
    cluster.send(new NodeRemovedSchedulerEvent(node));
    live.remove(node.getHostName());
    return Json.object();
  }

  JsonNode resize(JsonNode op) throws Exception {
    RMNode node = named(op).getRMNode();
    Resource capacity = Amounts.read(op);
    // A live node records its new size before the scheduler hears of it, and both are read.
    Reflect.set(RMNodeImpl.class, "totalCapability", node, capacity);
    int noTimeout = ResourceOption.OVER_COMMIT_TIMEOUT_MILLIS_DEFAULT;
    ResourceOption option = ResourceOption.newInstance(capacity, noTimeout);
    cluster.send(new NodeResourceUpdateSchedulerEvent(node, option));
    return Json.object();
  }

  JsonNode heartbeat(JsonNode op) throws Exception {
    FSSchedulerNode node = named(op);
    cluster.send(new NodeUpdateSchedulerEvent(node.getRMNode()));
    return outcome(node);
  }

  JsonNode offer(JsonNode op) throws Exception {
    FSSchedulerNode node = named(op);
    FSAppAttempt attempt = applications.scheduled(applications.named(op));
    if (node.getReservedContainer() == null) {
      cluster.stopwatch.time(() -> cluster.scheduler.offer(attempt, node));
    }
    return outcome(node);
  }

  private JsonNode outcome(FSSchedulerNode node) {
    ObjectNode answer = Json.object();
    ArrayNode allocated = answer.putArray("allocated");
    Map<Integer, Iterator<Container>> collected = new HashMap<>();
    for (int app : cluster.takeGrantees()) {
      Container container = collected.computeIfAbsent(app, a -> collect(a).iterator()).next();
      ObjectNode entry = allocated.addObject();
      entry.put("app", app).put("priority", container.getPriority().getPriority());
      if (container.getAllocationRequestId() > 0) {
        entry.put("allocation_id", container.getAllocationRequestId());
      }
      Amounts.write(container.getResource(), entry);
    }
    RMContainer reserved = node.getReservedContainer();
    return reserved == null
        ? answer.putNull("reserved")
        : answer.put("reserved", reserved.getApplicationAttemptId().getApplicationId().getId());
  }

  /** Until a container is collected, killing it would bring its ask back. */
  private List<Container> collect(int number) {
    Application app = applications.get(number);
    FSAppAttempt attempt = applications.scheduled(app);
    List<Container> containers = attempt.pullNewlyAllocatedContainers();
    containers.forEach(container -> app.granted(container.getId()));
    if (attempt.isWaitingForAMContainer()) {
      Container master = containers.get(0);
      app.attempt().setMasterContainer(master);
      ((RMContainerImpl) attempt.getRMContainer(master.getId())).setAMContainer(true);
    }
    return containers;
  }
}
