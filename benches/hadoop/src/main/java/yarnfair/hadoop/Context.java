package yarnfair.hadoop;

import java.util.Set;
import java.util.Timer;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;

/** The ResourceManager as the scheduler sees it, with the services that decide nothing idle. */
final class Context extends RMContextImpl {
  private static final NoContainerTokens CONTAINER_TOKENS = new NoContainerTokens();
  private static final NoNodeTokens NODE_TOKENS = new NoNodeTokens();

  private final Dispatcher dispatcher;
  private final ContainerAllocationExpirer expirer;

  Context(Configuration conf, Consumer<Event<?>> listener) {
    dispatcher = new Inline(listener);
    expirer = new ContainerAllocationExpirer(dispatcher);
    setYarnConfiguration(conf);
    setRMApplicationHistoryWriter(new RMApplicationHistoryWriter());
    setSystemMetricsPublisher(new NoOpSystemMetricPublisher());
    setAllocationTagsManager(new AllocationTagsManager(this));
    setNodeLabelManager(new NoLabels());
  }

  @Override
  public Dispatcher getDispatcher() {
    return dispatcher;
  }

  @Override
  public ContainerAllocationExpirer getContainerAllocationExpirer() {
    return expirer;
  }

  @Override
  public RMContainerTokenSecretManager getContainerTokenSecretManager() {
    return CONTAINER_TOKENS;
  }

  @Override
  public NMTokenSecretManagerInRM getNMTokenSecretManager() {
    return NODE_TOKENS;
  }

  /** The real one looks up this host's name. */
  @Override
  public String getAppProxyUrl(Configuration conf, ApplicationId id) {
    return "";
  }

  @SuppressWarnings("rawtypes") // Hadoop's interface is raw.
  private record Inline(Consumer<Event<?>> listener) implements Dispatcher {
    @Override
    public EventHandler<Event> getEventHandler() {
      return listener::accept;
    }

    @Override
    public void register(Class<? extends Enum> type, EventHandler handler) {}
  }

  private static final class NoLabels extends RMNodeLabelsManager {
    @Override
    public void updateNodeResource(NodeId node, Resource capacity) {}
  }

  private static final class NoContainerTokens extends RMContainerTokenSecretManager {
    NoContainerTokens() {
      super(new Configuration(false));
      Reflect.<Timer>get(RMContainerTokenSecretManager.class, "timer", this).cancel();
    }

    @Override
    public Token createContainerToken(
        ContainerId id,
        int version,
        NodeId node,
        String user,
        Resource size,
        Priority priority,
        long created,
        LogAggregationContext logs,
        String label,
        ContainerType type,
        ExecutionType execution,
        long allocationId,
        Set<String> tags) {
      return null;
    }
  }

  private static final class NoNodeTokens extends NMTokenSecretManagerInRM {
    NoNodeTokens() {
      super(new Configuration(false));
      Reflect.<Timer>get(NMTokenSecretManagerInRM.class, "timer", this).cancel();
    }

    @Override
    public NMToken createAndGetNMToken(String user, ApplicationAttemptId id, Container container) {
      return null;
    }
  }
}
