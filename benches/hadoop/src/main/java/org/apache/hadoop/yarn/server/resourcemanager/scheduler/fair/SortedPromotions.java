package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import yarnfair.hadoop.Reflect;

/**
 * Promotes waiting applications with equal start times by ascending number. Hadoop merges its
 * waiting lists through a local heap keyed on start time alone, so for the length of the merge each
 * start time is replaced by a rank that has no ties.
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
    for (String user : usersNonRunnableApps.keySet()) {
      sortTies(usersNonRunnableApps.get(user));
    }
    for (FSLeafQueue leaf : waiting.stream().map(FSAppAttempt::getQueue).distinct().toList()) {
      sortTies(Reflect.get(FSLeafQueue.class, "nonRunnableApps", leaf));
    }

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

  /** Only neighbours that tie change places: a moved application stays behind younger ones. */
  private static void sortTies(List<FSAppAttempt> apps) {
    for (int next = 1; next < apps.size(); next++) {
      for (int i = next; i > 0 && tiedOutOfOrder(apps.get(i - 1), apps.get(i)); i--) {
        Collections.swap(apps, i - 1, i);
      }
    }
  }

  private static boolean tiedOutOfOrder(FSAppAttempt first, FSAppAttempt second) {
    return first.getStartTime() == second.getStartTime() && ORDER.compare(first, second) > 0;
  }

  private static void setStartTime(FSAppAttempt app, long time) {
    Reflect.set(FSAppAttempt.class, "startTime", app, time);
  }
}
