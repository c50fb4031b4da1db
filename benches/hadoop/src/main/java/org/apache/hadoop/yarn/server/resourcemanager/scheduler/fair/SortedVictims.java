package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.PriorityBlockingQueue;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.LocalityAppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import yarnfair.hadoop.Reflect;

/** Gives a defined order to everything that one pass of preemption walks through. */
final class SortedVictims {
  private static final Comparator<FSAppAttempt> LEAST_STARVED_FIRST =
      Comparator.<FSAppAttempt>comparingLong(app -> app.getStarvation().getMemorySize())
          .thenComparing(FSAppAttempt::getApplicationAttemptId, Comparator.reverseOrder());

  private SortedVictims() {}

  /** The heap is built anew, because an update may have changed the keys of those in it. */
  static void sortStarved(FSStarvedApps owner, Collection<FSAppAttempt> apps) {
    Queue<FSAppAttempt> heap = new PriorityBlockingQueue<>(apps.size(), LEAST_STARVED_FIRST);
    heap.addAll(apps);
    Reflect.set(FSStarvedApps.class, "appsToProcess", owner, heap);
    apps.forEach(app -> sortRequests(app.getAppSchedulingInfo()));
  }

  private static void sortRequests(AppSchedulingInfo info) {
    Map<SchedulerRequestKey, Object> byKey =
        sort(
            AppSchedulingInfo.class,
            "schedulerKeyToAppPlacementAllocator",
            info,
            Comparator.<SchedulerRequestKey>naturalOrder());
    for (Object locations : byKey.values()) {
      sort(LocalityAppPlacementAllocator.class, "resourceRequestMap", locations, String::compareTo);
    }
  }

  static void sortNodes(
      ClusterNodeTracker<FSSchedulerNode> tracker, Comparator<ContainerId> containerOrder) {
    sort(ClusterNodeTracker.class, "nodes", tracker, Comparator.comparing(NodeId::getHost));
    Map<String, List<FSSchedulerNode>> racks =
        Reflect.get(ClusterNodeTracker.class, "nodesPerRack", tracker);
    for (List<FSSchedulerNode> rack : racks.values()) {
      rack.sort(Comparator.comparing(node -> node.getNodeID().getHost()));
    }
    for (FSSchedulerNode node : tracker.getAllNodes()) {
      sort(SchedulerNode.class, "launchedContainers", node, containerOrder);
    }
  }

  /** Replaces the map in a field by one that iterates in this order until it next grows. */
  private static <K> Map<K, Object> sort(
      Class<?> owner, String field, Object target, Comparator<K> order) {
    Map<K, Object> unsorted = Reflect.get(owner, field, target);
    Map<K, Object> sorted = new LinkedHashMap<>();
    unsorted.keySet().stream().sorted(order).forEachOrdered(k -> sorted.put(k, unsorted.get(k)));
    Reflect.set(owner, field, target, sorted);
    return sorted;
  }
}
