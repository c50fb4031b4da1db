package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.SchedulerInvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMAppManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;
import org.apache.hadoop.yarn.util.Records;

/** The operations of applications, sent in the order in which a ResourceManager sends them. */
final class Applications {
  private static final long CLUSTER_TIMESTAMP = 0;

  /** Places the application, then validates its master and checks the queue's ACLs. */
  private static final Method ADMIT =
      Reflect.method(
          RMAppManager.class,
          "createAndPopulateNewRMApp",
          ApplicationSubmissionContext.class,
          long.class,
          UserGroupInformation.class,
          boolean.class,
          long.class,
          RMAppState.class);

  private static final Method CREATE_ATTEMPT = Reflect.method(RMAppImpl.class, "createNewAttempt");

  private final Cluster cluster;
  private final RMAppManager manager;
  private final Map<Integer, Application> live = new HashMap<>();
  private final Set<Integer> usedNumbers = new HashSet<>();

  Applications(Cluster cluster) {
    this.cluster = cluster;
    ApplicationACLsManager acls = new ApplicationACLsManager(cluster.conf);
    manager = new RMAppManager(cluster.context, cluster.scheduler, null, acls, cluster.conf);
  }

  Application get(int number) {
    Application app = live.get(number);
    InvalidOp.unless(app != null, "unknown application %d", number);
    return app;
  }

  Application named(JsonNode op) {
    return get(Json.integer(op, "app"));
  }

  FSAppAttempt scheduled(Application app) {
    return cluster.scheduler.getSchedulerApp(app.attemptId());
  }

  JsonNode submit(JsonNode op) throws Exception {
    int number = Json.integer(op, "app");
    ApplicationId id = ApplicationId.newInstance(CLUSTER_TIMESTAMP, number);
    ApplicationSubmissionContext submission = submission(id, op);
    UserGroupInformation user = UserGroupInformation.createRemoteUser(Json.text(op, "user"));
    InvalidOp.unless(usedNumbers.add(number), "application %d was submitted before", number);

    RMAppImpl rmApp;
    try {
      long now = cluster.scheduler.getClock().getTime();
      rmApp = (RMAppImpl) Reflect.call(ADMIT, manager, submission, now, user, false, now, null);
    } catch (YarnException e) {
      return Json.rejected();
    }
    cluster.send(
        new AppAddedSchedulerEvent(
            rmApp.getUser(),
            submission,
            false,
            rmApp.getApplicationPriority(),
            rmApp.getApplicationPlacementContext()));
    if (!cluster.scheduler.getSchedulerApplications().containsKey(id)) {
      cluster.context.getRMApps().remove(id);
      return Json.rejected();
    }

    Application app = new Application(rmApp);
    live.put(number, app);
    startAttempt(app);
    return queueOf(app);
  }

  private static ApplicationSubmissionContext submission(ApplicationId id, JsonNode op) {
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(id);
    submission.setQueue(Json.text(op, "queue"));
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    submission.setUnmanagedAM(!op.hasNonNull("am"));
    if (op.hasNonNull("am")) {
      submission.setResource(Amounts.read(op.get("am")));
    }
    return submission;
  }

  JsonNode newAttempt(JsonNode op) throws Exception {
    Application app = named(op);
    endAttempt(app, RMAppAttemptState.FAILED);
    startAttempt(app);
    return Json.object();
  }

  JsonNode finish(JsonNode op) throws Exception {
    Application app = named(op);
    ApplicationId id = app.rmApp.getApplicationId();
    endAttempt(app, RMAppAttemptState.FINISHED);
    cluster.send(new AppRemovedSchedulerEvent(id, RMAppState.FINISHED));
    cluster.context.getRMApps().remove(id);
    live.remove(id.getId());
    return Json.object();
  }

  private void startAttempt(Application app) throws Exception {
    Reflect.call(CREATE_ATTEMPT, app.rmApp);
    cluster.send(new AppAttemptAddedSchedulerEvent(app.attemptId(), false));
    List<ResourceRequest> master = app.rmApp.getAMResourceRequests();
    if (master != null) {
      // The scheduler counts down the very objects that an earlier attempt gave it.
      master.forEach(request -> request.setNumContainers(1));
      allocate(app, master, List.of(), List.of(), List.of());
    }
  }

  private void endAttempt(Application app, RMAppAttemptState state) throws Exception {
    cluster.send(new AppAttemptRemovedSchedulerEvent(app.attemptId(), state, false));
  }

  JsonNode ask(JsonNode op) throws Exception {
    Application app = named(op);
    List<String> nodes = Json.names(op, "nodes");
    boolean relax = Json.flag(op, "relax_locality", true);

    List<ResourceRequest> requests = new ArrayList<>();
    requests.add(request(op, ResourceRequest.ANY, relax));
    for (String rack : Json.names(op, "racks")) {
      requests.add(request(op, rack, relax || nodes.isEmpty()));
    }
    for (String node : nodes) {
      requests.add(request(op, node, true));
    }
    try {
      allocate(app, requests, List.of(), List.of(), List.of());
    } catch (SchedulerInvalidResourceRequestException e) {
      return Json.rejected();
    }
    // The scheduler normalises a request in place.
    return Amounts.write(requests.get(0).getCapability(), Json.object());
  }

  private static ResourceRequest request(JsonNode op, String location, boolean relax) {
    int count = Json.integer(op, "count");
    InvalidOp.unless(count >= 0, "count %d is negative", count);
    return ResourceRequest.newBuilder()
        .priority(Priority.newInstance(Json.integer(op, "priority")))
        .allocationRequestId(op.has("allocation_id") ? Json.wide(op, "allocation_id") : 0)
        .resourceName(location)
        .capability(Amounts.read(op))
        .numContainers(count)
        .relaxLocality(relax)
        .nodeLabelExpression("")
        .build();
  }

  JsonNode release(JsonNode op) throws Exception {
    Application app = named(op);
    int number = Json.integer(op, "container");
    RMContainer container = cluster.scheduler.getRMContainer(app.container(number));
    InvalidOp.unless(container != null, "container %d is not live", number);
    InvalidOp.unless(!container.isAMContainer(), "container %d is a master", number);
    allocate(app, List.of(), List.of(container.getContainerId()), List.of(), List.of());
    return Json.object();
  }

  JsonNode blacklist(JsonNode op) throws Exception {
    allocate(named(op), List.of(), List.of(), Json.names(op, "add"), Json.names(op, "remove"));
    return Json.object();
  }

  JsonNode move(JsonNode op) throws Exception {
    Application app = named(op);
    ApplicationId id = app.rmApp.getApplicationId();
    String queue = Json.text(op, "queue");
    try {
      cluster.stopwatch.time(() -> cluster.scheduler.moveApplication(id, queue));
    } catch (YarnException e) {
      return Json.rejected();
    }
    return queueOf(app);
  }

  private JsonNode queueOf(Application app) {
    return Json.object().put("queue", scheduled(app).getQueue().getName());
  }

  private void allocate(
      Application app,
      List<ResourceRequest> asks,
      List<ContainerId> releases,
      List<String> banned,
      List<String> unbanned)
      throws Exception {
    var id = app.attemptId();
    var updates = new ContainerUpdates();
    cluster.stopwatch.time(
        () -> cluster.scheduler.allocate(id, asks, null, releases, banned, unbanned, updates));
  }
}
