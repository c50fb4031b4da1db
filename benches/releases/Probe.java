import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.Set;
import java.util.TreeMap;

/**
 * Loads files into the FairScheduler of whichever release is on the class path. It takes one
 * tab-separated command a line, and answers each with a line of JSON. The scheduler is initialised
 * and never started, so it schedules nothing and no port opens. Every call is by name, since no one
 * interface spans the releases.
 */
public final class Probe {
  private static final String YARN = "org.apache.hadoop.yarn.";
  private static final String RECORDS = YARN + "api.records.";
  private static final String MANAGER = YARN + "server.resourcemanager.";

  private final Path file;
  private Object conf;
  private Object context;
  private Object scheduler;

  private Probe(Path file) {
    this.file = file;
  }

  /** The argument is a path at which to write allocation files. */
  public static void main(String[] arguments) throws Exception {
    // A scheduler that preempts has a timer, whose thread would keep the JVM from ending.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          System.exit(1);
        });
    call(type("org.apache.hadoop.metrics2.lib.DefaultMetricsSystem"), "setMiniClusterMode", true);
    Probe probe = new Probe(Path.of(arguments[0]));
    try (Scanner lines = new Scanner(System.in, "UTF-8")) {
      while (lines.hasNextLine()) {
        System.out.println(probe.answer(lines.nextLine().split("\t", -1)));
      }
    }
    System.exit(0);
  }

  private String answer(String[] words) throws Exception {
    switch (words[0]) {
      case "reset":
        conf = type(YARN + "conf.YarnConfiguration").getConstructor().newInstance();
        call(conf, "set", "yarn.scheduler.fair.allocation.file", file.toString());
        scheduler = null;
        return "null";
      case "set":
        call(conf, "set", words[1], words[2]);
        return "null";
      case "load":
        Files.writeString(file, words[1]);
        return load() ? describe() : "\"refused\"";
      case "submit":
        return scheduler == null ? "null" : submit(words[1], words[2]);
      case "sweep":
        return scheduler == null ? "null" : sweep();
      default:
        throw new IllegalArgumentException(words[0]);
    }
  }

  /** Starts a scheduler on the file, or has the present one reload it. */
  private boolean load() throws Exception {
    boolean isFirst = scheduler == null;
    try {
      if (isFirst) {
        start();
      } else {
        Field loader = scheduler.getClass().getDeclaredField("allocsLoader");
        loader.setAccessible(true);
        call(loader.get(scheduler), "reloadAllocations");
      }
    } catch (InvocationTargetException refusal) {
      if (isFirst && !String.valueOf(refusal.getCause()).contains("Failed to initialize FairScheduler")) {
        throw refusal;
      }
      refusal.printStackTrace();
      return false;
    }
    if (isFirst) {
      addNode();
    }
    return true;
  }

  private void start() throws Exception {
    call(type(MANAGER + "scheduler.QueueMetrics"), "clearQueueMetrics");
    call(type("org.apache.hadoop.security.Groups"), "getUserToGroupsMappingServiceWithLoadedConfiguration", conf);
    if (exists(YARN + "util.resource.ResourceUtils")) {
      call(type(YARN + "util.resource.ResourceUtils"), "resetResourceTypes", conf);
    }
    context = type(MANAGER + "RMContextImpl").getConstructor().newInstance();
    // Only the releases before 2.9 leave this to the caller.
    if (!exists(MANAGER + "scheduler.fair.FSPreemptionThread")) {
      call(context, "setActiveServiceContext", type(MANAGER + "RMActiveServiceContext").getConstructor().newInstance());
    }
    if (exists(MANAGER + "placement.FSPlacementRule")) {
      call(context, "setQueuePlacementManager", type(MANAGER + "placement.PlacementManager").getConstructor().newInstance());
    }
    Object fresh = type(MANAGER + "scheduler.fair.FairScheduler").getConstructor().newInstance();
    call(fresh, "setRMContext", context);
    call(fresh, "init", conf);
    scheduler = fresh;
  }

  private void addNode() throws Exception {
    Map<String, Object> answers =
        Map.of(
            "getTotalCapability", call(type(RECORDS + "Resource"), "newInstance", 65536, 64),
            "getNodeID", call(type(RECORDS + "NodeId"), "newInstance", "node", 1),
            "getHostName", "node",
            "getRackName", "/rack",
            "getNodeLabels", Set.of(),
            "getRMContext", context);
    Class<?> node = type(MANAGER + "rmnode.RMNode");
    Object stub = Proxy.newProxyInstance(node.getClassLoader(), new Class<?>[] {node}, (self, method, given) -> answers.get(method.getName()));
    call(scheduler, "handle", type(MANAGER + "scheduler.event.NodeAddedSchedulerEvent").getConstructor(node).newInstance(stub));
  }

  /** Places a submission and makes its queue, which stays empty. */
  private String submit(String user, String queue) throws Exception {
    Object allocations = call(scheduler, "getAllocationConfiguration");
    Object name;
    try {
      if (has(allocations, "getPlacementPolicy", 0)) {
        name = call(call(allocations, "getPlacementPolicy"), "assignAppToQueue", queue, user);
      } else {
        Object submission = call(type(YARN + "util.Records"), "newRecord", type(RECORDS + "ApplicationSubmissionContext"));
        call(submission, "setQueue", queue);
        Object placed = call(call(context, "getQueuePlacementManager"), "placeApplication", submission, user);
        name = placed == null ? null : call(placed, "getQueue");
      }
      Object leaf = name == null ? null : call(call(scheduler, "getQueueManager"), "getLeafQueue", name, true);
      return leaf == null ? "\"rejected\"" : "\"" + call(leaf, "getName") + "\"";
    } catch (InvocationTargetException rejection) {
      rejection.printStackTrace();
      return "\"rejected\"";
    }
  }

  /** What the reload thread does every ten seconds, in the releases where it does anything. */
  private String sweep() throws Exception {
    Object queues = call(scheduler, "getQueueManager");
    if (has(queues, "removeEmptyDynamicQueues", 0)) {
      call(queues, "removeEmptyDynamicQueues");
      call(queues, "removePendingIncompatibleQueues");
    }
    return describe();
  }

  private String describe() throws Exception {
    Object settings = call(scheduler, "getConf");
    Map<String, String> rows = new TreeMap<>();
    for (Object queue : (Collection<?>) call(call(scheduler, "getQueueManager"), "getQueues")) {
      Object name = call(queue, "getName");
      List<Object> cells = new ArrayList<>();
      cells.add(queue.getClass().getSimpleName().equals("FSLeafQueue") ? "leaf" : "parent");
      cells.add(call(call(queue, "getPolicy"), "getName").toString().toLowerCase());
      cells.add("min=" + amounts(call(queue, "getMinShare")));
      cells.add("max=" + amounts(call(queue, "getMaxShare")));
      cells.add("steady=" + call(call(queue, "getSteadyFairShare"), "getMemory"));
      boolean hasQueueLimit = has(scheduler, "getMaximumResourceCapability", 1);
      Object[] ofQueue = hasQueueLimit ? new Object[] {name} : new Object[0];
      cells.add("largest=" + amounts(call(scheduler, "getMaximumResourceCapability", ofQueue)));
      if (has(queue, "isPreemptable", 0) && !(Boolean) call(queue, "isPreemptable")) {
        cells.add("safe");
      }
      if (has(settings, "getAMPreemptionEnabled", 1) && !(Boolean) call(settings, "getAMPreemptionEnabled", name)) {
        cells.add("masters-safe");
      }
      rows.put(name.toString(), String.join(" ", cells.stream().map(Object::toString).toList()));
    }
    boolean isDynamic = has(settings, "isMaxAssignDynamic", 0) && (Boolean) call(settings, "isMaxAssignDynamic");
    rows.put(
        "settings",
        "smallest=" + amounts(call(scheduler, "getMinimumResourceCapability"))
            + " increment=" + amounts(call(scheduler, "getIncrementResourceCapability"))
            + (isDynamic && (Boolean) call(settings, "getAssignMultiple") ? " dynamic" : ""));
    return "{" + String.join(",", rows.entrySet().stream().map(row -> "\"" + row.getKey() + "\":\"" + row.getValue() + "\"").toList()) + "}";
  }

  /** Memory and vcores, with a dash for no limit. */
  private static String amounts(Object resource) throws Exception {
    List<String> parts = new ArrayList<>();
    for (String getter : List.of(has(resource, "getMemorySize", 0) ? "getMemorySize" : "getMemory", "getVirtualCores")) {
      long amount = ((Number) call(resource, getter)).longValue();
      parts.add(amount >= Integer.MAX_VALUE ? "-" : Long.toString(amount));
    }
    return String.join(",", parts);
  }

  private static Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName(name);
  }

  private static boolean exists(String name) {
    return Probe.class.getResource("/" + name.replace('.', '/') + ".class") != null;
  }

  private static boolean has(Object target, String name, int arity) {
    return !methods(target, name, arity).isEmpty();
  }

  private static List<Method> methods(Object target, String name, int arity) {
    List<Method> found = new ArrayList<>();
    for (Class<?> owner = target instanceof Class<?> own ? own : target.getClass(); owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arity) {
          found.add(method);
        }
      }
    }
    return found;
  }

  /** Calls the first method of this name that takes the arguments. A class is the target of its static ones. */
  private static Object call(Object target, String name, Object... arguments) throws Exception {
    for (Method method : methods(target, name, arguments.length)) {
      method.setAccessible(true);
      try {
        return method.invoke(target, arguments);
      } catch (IllegalArgumentException otherOverload) {
        continue;
      }
    }
    throw new NoSuchMethodException(target + "." + name);
  }
}
