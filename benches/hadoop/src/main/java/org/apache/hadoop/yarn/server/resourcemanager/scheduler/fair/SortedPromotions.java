package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import yarnfair.hadoop.Reflect;

/**
 * Promotes waiting applications with equal start times by ascending number. Hadoop merges its
 * waiting lists through a local heap keyed on start time alone, so for the length of the merge each
 * start time is replaced by a rank that has no ties. Each list keeps its own order.
 */
final class SortedPromotions extends MaxRunningAppsEnforcer {
  private static final Comparator<FSAppAttempt> ORDER =
      Comparator.comparingLong(FSAppAttempt::getStartTime)
          .thenComparing(FSAppAttempt::getApplicationId);

  SortedPromotions(FairScheduler scheduler) {
    super(scheduler);
  }

  @Override
  public void updateRunnabilityOnReload() {
    withoutTies(super::updateRunnabilityOnReload);
  }

  @Override
  public void updateRunnabilityOnAppRemoval(FSAppAttempt app, FSLeafQueue queue) {
    withoutTies(() -> super.updateRunnabilityOnAppRemoval(app, queue));
  }

  private void withoutTies(Runnable promote) {
    List<FSAppAttempt> waiting = new ArrayList<>(usersNonRunnableApps.values());
    waiting.sort(ORDER);
    long[] startTimes = waiting.stream().mapToLong(FSAppAttempt::getStartTime).toArray();
    for (int rank = 0; rank < startTimes.length; rank++) {
      setStartTime(waiting.get(rank), rank);
    }
    try {
      promote.run();
    } finally {
      for (int rank = 0; rank < startTimes.length; rank++) {
        setStartTime(waiting.get(rank), startTimes[rank]);
      }
    }
  }

  private static void setStartTime(FSAppAttempt app, long time) {
    Reflect.set(FSAppAttempt.class, "startTime", app, time);
  }
}
