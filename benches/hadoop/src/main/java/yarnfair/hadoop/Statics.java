package yarnfair.hadoop;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.DominantResourceFairnessPolicy;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Resets the static state through which one scenario could affect the next. */
final class Statics {
  private Statics() {}

  /** Reads the settings that Hadoop keeps in statics, and throws if it refuses them. */
  static void configure(Configuration conf, boolean nativeOrder) {
    Map<String, ResourceInformation> types = ResourceUtils.resetResourceTypes(conf);
    if (!nativeOrder) {
      Map<String, ResourceInformation> asDeclared = new LinkedHashMap<>();
      for (String name : conf.getTrimmedStrings(YarnConfiguration.RESOURCE_TYPES)) {
        asDeclared.put(name, types.get(name));
      }
      asDeclared.putAll(types);
      ResourceUtils.initializeResourcesFromResourceInformationMap(asDeclared);
    }
    Groups.reset();
    UserGroupInformation.setConfiguration(conf);
  }

  /** Forgets the last scenario. Call it after {@link #configure}. */
  static void reset() throws Exception {
    int fixed = Reflect.get(DominantResourceFairnessPolicy.class, "NUM_RESOURCES", null);
    if (fixed != ResourceUtils.getNumberOfCountableResourceTypes()) {
      throw new InvalidOp("these resource types need a process of their own");
    }
    // These two cache the names and units of the resource types.
    for (Resource constant : List.of(Resources.none(), Resources.unbounded())) {
      Reflect.call(Reflect.method(constant.getClass(), "initResourceMap"), constant);
    }

    YarnAuthorizationProvider.destroy();
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.setInstance(new MetricsSystemImpl());
    // No decision reads the cluster's metrics, so one instance serves, without its thread.
    ExecutorService counter =
        Reflect.get(ClusterMetrics.class, "assignCounterExecutor", ClusterMetrics.getMetrics());
    counter.shutdownNow();
  }
}
