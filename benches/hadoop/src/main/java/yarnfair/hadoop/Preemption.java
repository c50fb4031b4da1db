package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.SteppedPreemption;

/** The operations of preemption. With preemption off they find nothing to do. */
final class Preemption {
  private final Cluster cluster;
  private final Applications applications;
  private final SteppedPreemption steps;
  private final Comparator<ContainerId> byNumber;

  Preemption(Cluster cluster, Applications applications) {
    this.cluster = cluster;
    this.applications = applications;
    steps = cluster.scheduler.preemption();
    byNumber = Comparator.comparingInt(Preemption::app).thenComparingInt(this::number);
  }

  void reportStarved(ObjectNode answer) {
    if (steps == null) {
      return;
    }
    ArrayNode list = answer.putArray("starved");
    for (SteppedPreemption.Starved starved : steps.takeNewlyStarved()) {
      ObjectNode entry = list.addObject().put("app", starved.app());
      entry.set("fair_share", Amounts.pair(starved.fairShare()));
      entry.set("min_share", Amounts.pair(starved.minShare()));
    }
  }

  JsonNode preempt() throws Exception {
    List<ContainerId> marked = new ArrayList<>();
    if (steps != null) {
      steps.defineOrder(byNumber);
      cluster.stopwatch.time(() -> marked.addAll(steps.markVictims()));
    }
    return answer("marked", marked);
  }

  JsonNode killDue() throws Exception {
    List<ContainerId> killed = new ArrayList<>();
    if (steps != null) {
      cluster.stopwatch.time(() -> killed.addAll(steps.killDue()));
    }
    return answer("killed", killed);
  }

  private JsonNode answer(String key, List<ContainerId> containers) {
    containers.sort(byNumber);
    ObjectNode answer = Json.object();
    ArrayNode list = answer.putArray(key);
    containers.forEach(id -> list.addObject().put("app", app(id)).put("container", number(id)));
    return answer;
  }

  private static int app(ContainerId id) {
    return id.getApplicationAttemptId().getApplicationId().getId();
  }

  private int number(ContainerId id) {
    return applications.get(app(id)).number(id);
  }
}
