package yarnfair.hadoop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.SteppedScheduler;

/** One scenario's scheduler, with its settings and its clock. */
final class Cluster {
  /** Hadoop would not start with these settings or this allocation file. */
  static final class Refused extends Exception {
    private static final long serialVersionUID = 1;

    Refused(Exception cause) {
      super(cause);
    }
  }

  /** Parsed once: reading Hadoop's default files takes longer than a whole scenario. */
  private static final YarnConfiguration DEFAULTS = defaults();

  final YarnConfiguration conf = new YarnConfiguration(DEFAULTS);
  final Stopwatch stopwatch = new Stopwatch();
  final Context context;
  final SteppedScheduler scheduler;

  private List<Integer> grantees = new ArrayList<>();
  private long now;

  Cluster(String allocations, Map<String, String> site, boolean nativeOrder) throws Exception {
    site.forEach(conf::set);
    AllocationFile.install(conf);
    try {
      Statics.configure(conf, nativeOrder);
    } catch (RuntimeException e) {
      throw new Refused(e);
    }
    Statics.reset();

    context = new Context(conf, this::observe);
    scheduler = new SteppedScheduler(nativeOrder);
    scheduler.setClock(() -> now);
    scheduler.setRMContext(context);
    context.setScheduler(scheduler);
    try {
      AllocationFile.serve(allocations, () -> scheduler.init(conf));
    } catch (RuntimeException e) {
      throw new Refused(e);
    }
  }

  private static YarnConfiguration defaults() {
    YarnConfiguration conf = new YarnConfiguration();
    // Otherwise the accounts of this machine would give users their groups.
    conf.set(
        CommonConfigurationKeysPublic.HADOOP_SECURITY_GROUP_MAPPING,
        NullGroupsMapping.class.getName());
    return conf;
  }

  void advanceTo(long t) {
    InvalidOp.unless(t >= now, "t must not fall below %d", now);
    now = t;
  }

  void send(SchedulerEvent event) throws Exception {
    stopwatch.time(() -> scheduler.handle(event));
  }

  /** The application of each container granted since the last call, in order. */
  List<Integer> takeGrantees() {
    List<Integer> taken = grantees;
    grantees = new ArrayList<>();
    return taken;
  }

  private void observe(Event<?> event) {
    if (event.getType() == RMAppAttemptEventType.CONTAINER_ALLOCATED) {
      grantees.add(
          ((RMAppAttemptEvent) event).getApplicationAttemptId().getApplicationId().getId());
    }
  }
}
