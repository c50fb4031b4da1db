package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.lang.reflect.Method;
import java.util.Timer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import yarnfair.hadoop.Reflect;

/**
 * The FairScheduler, initialised but never started: the caller runs the work of its threads. The
 * classes of this directory are in Hadoop's package to reach its package-private members.
 */
public final class SteppedScheduler extends FairScheduler {
  private static final Method REFRESH_AVAILABLE =
      Reflect.method(FairScheduler.class, "updateRootQueueMetrics");

  private final boolean nativeOrder;
  private SteppedPreemption preemption;

  public SteppedScheduler(boolean nativeOrder) {
    this.nativeOrder = nativeOrder;
    // Otherwise the wall clock decides when the largest node starts to cap containers.
    getNodeTracker().setForceConfiguredMaxAllocation(false);
    if (!nativeOrder) {
      Reflect.set(FairScheduler.class, "queueMgr", this, new SortedQueues(this));
      Reflect.set(FairScheduler.class, "maxRunningEnforcer", this, new SortedPromotions(this));
    }
  }

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    super.serviceInit(conf);
    // A timer has a thread from birth, and this one would keep the process alive.
    Reflect.<Timer>get(AbstractYarnScheduler.class, "releaseCache", this).cancel();
  }

  @Override
  protected void createPreemptionThread() {
    preemption = new SteppedPreemption(this, nativeOrder);
  }

  /** Null with preemption off. */
  public SteppedPreemption preemption() {
    return preemption;
  }

  /** Unlike {@code reinitialize}, this lets a failure through. */
  public void reload() throws Exception {
    loader().reloadAllocations();
  }

  public void removeEmptyQueues() {
    AllocationFileLoaderService.Listener listener =
        Reflect.get(AllocationFileLoaderService.class, "reloadListener", loader());
    listener.onCheck();
  }

  /** A heartbeat without the walk through the queues. */
  public void offer(FSAppAttempt attempt, FSSchedulerNode node) throws Exception {
    attempt.assignContainer(node);
    Reflect.call(REFRESH_AVAILABLE, this);
  }

  private AllocationFileLoaderService loader() {
    return Reflect.get(FairScheduler.class, "allocsLoader", this);
  }
}
