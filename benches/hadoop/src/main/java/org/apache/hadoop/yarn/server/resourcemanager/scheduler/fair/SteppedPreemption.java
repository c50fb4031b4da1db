package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import yarnfair.hadoop.Reflect;

/** Runs the body of Hadoop's preemption thread, and of its kill timer, on the caller's thread. */
public final class SteppedPreemption {
  public record Starved(int app, Resource fairShare, Resource minShare) {}

  private record Kill(long due, TimerTask task, List<RMContainer> victims) {}

  private final FairScheduler scheduler;
  private final boolean nativeOrder;
  private final FSPreemptionThread thread;
  private final StarvedApps starvedApps = new StarvedApps();
  private final Map<Integer, FSAppAttempt> newlyStarved = new TreeMap<>();
  private final List<ContainerId> newlyMarked = new ArrayList<>();

  /** In order of due time, because the wait is constant. */
  private final Deque<Kill> kills = new ArrayDeque<>();

  SteppedPreemption(FairScheduler scheduler, boolean nativeOrder) {
    this.scheduler = scheduler;
    this.nativeOrder = nativeOrder;
    thread = new FSPreemptionThread(scheduler);
    Reflect.<Timer>get(FSPreemptionThread.class, "preemptionTimer", thread).cancel();
    Reflect.set(FSPreemptionThread.class, "preemptionTimer", thread, new KillTimer());
    Reflect.set(FSContext.class, "starvedApps", scheduler.getContext(), starvedApps);
  }

  /** The applications found starved since the last call, by number. */
  public List<Starved> takeNewlyStarved() {
    List<Starved> starved = new ArrayList<>();
    newlyStarved.forEach(
        (number, app) ->
            starved.add(
                new Starved(number, app.getFairshareStarvation(), app.getMinshareStarvation())));
    newlyStarved.clear();
    return starved;
  }

  /** Sorts what {@link #markVictims} will walk through, unless Hadoop's own order is wanted. */
  public void defineOrder(Comparator<ContainerId> containerOrder) {
    if (!nativeOrder && !starvedApps.waiting().isEmpty()) {
      SortedVictims.sortStarved(starvedApps, starvedApps.waiting());
      SortedVictims.sortNodes(scheduler.getNodeTracker(), containerOrder);
    }
  }

  public List<ContainerId> markVictims() {
    newlyMarked.clear();
    thread.work();
    return List.copyOf(newlyMarked);
  }

  /** Returns the victims that were still live. */
  public List<ContainerId> killDue() {
    List<ContainerId> killed = new ArrayList<>();
    while (!kills.isEmpty() && kills.peek().due() <= scheduler.getClock().getTime()) {
      Kill kill = kills.remove();
      for (RMContainer victim : kill.victims()) {
        if (scheduler.getRMContainer(victim.getContainerId()) != null) {
          killed.add(victim.getContainerId());
        }
      }
      kill.task().run();
    }
    return killed;
  }

  private final class StarvedApps extends FSStarvedApps {
    Collection<FSAppAttempt> waiting() {
      return Reflect.get(FSStarvedApps.class, "appsToProcess", this);
    }

    @Override
    void addStarvedApp(FSAppAttempt app) {
      newlyStarved.put(app.getApplicationId().getId(), app);
      super.addStarvedApp(app);
    }

    /** An interrupt makes the thread's loop return where it would have blocked. */
    @Override
    FSAppAttempt take() throws InterruptedException {
      if (waiting().isEmpty()) {
        Thread.currentThread().interrupt();
      }
      return super.take();
    }
  }

  private final class KillTimer extends Timer {
    KillTimer() {
      cancel();
    }

    @Override
    public void schedule(TimerTask task, long delay) {
      List<RMContainer> victims = Reflect.get(task.getClass(), "containers", task);
      victims.forEach(victim -> newlyMarked.add(victim.getContainerId()));
      kills.add(new Kill(scheduler.getClock().getTime() + delay, task, victims));
    }
  }
}
