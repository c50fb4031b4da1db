package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.AllocationConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;

/** The operations on the queue tree as a whole. */
final class Queues {
  private final Cluster cluster;
  private final Preemption preemption;

  Queues(Cluster cluster, Preemption preemption) {
    this.cluster = cluster;
    this.preemption = preemption;
  }

  JsonNode update() throws Exception {
    cluster.stopwatch.time(cluster.scheduler::update);

    List<FSQueue> queues = new ArrayList<>(cluster.scheduler.getQueueManager().getQueues());
    queues.sort(Comparator.comparing(FSQueue::getName));
    ObjectNode answer = Json.object();
    ObjectNode byName = answer.putObject("queues");
    for (FSQueue queue : queues) {
      ObjectNode figures = byName.putObject(queue.getName());
      put(figures, "fair_share", queue.getFairShare());
      put(figures, "steady_fair_share", queue.getSteadyFairShare());
      put(figures, "demand", queue.getDemand());
      put(figures, "usage", queue.getResourceUsage());
    }
    preemption.reportStarved(answer);
    return answer;
  }

  private static void put(ObjectNode figures, String key, Resource amount) {
    figures.set(key, Amounts.pair(amount));
    for (String name : Amounts.extraNames()) {
      ObjectNode extra = figures.withObjectProperty("resources").withObjectProperty(name);
      extra.put(key, amount.getResourceValue(name));
    }
  }

  JsonNode reload(JsonNode op) throws Exception {
    String text = Json.text(op, "allocations");
    AllocationConfiguration before = cluster.scheduler.getAllocationConfiguration();
    try {
      AllocationFile.serve(text, () -> cluster.stopwatch.time(cluster.scheduler::reload));
    } catch (Exception e) {
      // Hadoop can fail halfway through applying a file that it accepted. That is no refusal.
      if (cluster.scheduler.getAllocationConfiguration() != before) {
        throw e;
      }
      return Json.rejected();
    }
    return Json.object();
  }

  JsonNode removeEmpty() throws Exception {
    cluster.stopwatch.time(cluster.scheduler::removeEmptyQueues);
    return Json.object();
  }
}
