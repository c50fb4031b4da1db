package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import yarnfair.hadoop.Reflect;

/** Creates, lists and removes queues in the order of their full names. */
final class SortedQueues extends QueueManager {
  private static final Comparator<FSQueue> BY_NAME = Comparator.comparing(FSQueue::getName);

  SortedQueues(FairScheduler scheduler) {
    super(scheduler);
    Reflect.set(QueueManager.class, "queues", this, new Registry());
    // These tasks have no name of their own, so they run oldest first.
    Reflect.set(
        QueueManager.class, "incompatibleQueuesPendingRemoval", this, new LinkedHashSet<>());
  }

  @Override
  public void updateAllocationConfiguration(AllocationConfiguration allocations) {
    allocations.getConfiguredQueues().replaceAll((type, names) -> new TreeSet<>(names));
    super.updateAllocationConfiguration(allocations);
  }

  /** Order matters here because Hadoop throws at the first queue that does not exist. */
  @Override
  protected void setQueuesToDynamic(Set<String> names) {
    super.setQueuesToDynamic(new TreeSet<>(names));
  }

  /** Hadoop registers each new queue just after appending it to the two lists sorted here. */
  @SuppressWarnings("serial")
  private final class Registry extends TreeMap<String, FSQueue> {
    @Override
    public FSQueue put(String name, FSQueue queue) {
      if (queue.getParent() != null) {
        sort(FSParentQueue.class, "childQueues", queue.getParent());
        sort(QueueManager.class, "leafQueues", SortedQueues.this);
      }
      return super.put(name, queue);
    }
  }

  private static void sort(Class<?> owner, String field, Object target) {
    Reflect.<List<FSQueue>>get(owner, field, target).sort(BY_NAME);
  }
}
