package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Keeps one loaded copy of Hadoop for each number of resource types, because the drf policy holds
 * that number in a constant. {@link Statics} resets everything else between scenarios.
 */
final class HadoopCopies {
  private static final Set<String> NOT_EXTRA = Set.of("", "memory-mb", "vcores");

  private final boolean nativeOrder;
  private final Map<Long, UnaryOperator<JsonNode>> byExtraResources = new HashMap<>();
  private UnaryOperator<JsonNode> current;

  HadoopCopies(boolean nativeOrder) {
    this.nativeOrder = nativeOrder;
  }

  JsonNode answer(JsonNode op) {
    if (op.path("op").asText().equals("configure")) {
      current = byExtraResources.computeIfAbsent(extraResources(op), count -> load());
      // Hadoop finds the classes that its settings name through this loader.
      Thread.currentThread().setContextClassLoader(current.getClass().getClassLoader());
    }
    return current == null ? Json.error("configure must come first") : current.apply(op);
  }

  private static long extraResources(JsonNode configure) {
    String names = configure.path("site").path("yarn.resource-types").asText();
    return Arrays.stream(names.split("[,\n]")).filter(n -> !NOT_EXTRA.contains(n.trim())).count();
  }

  @SuppressWarnings("unchecked")
  private UnaryOperator<JsonNode> load() {
    try {
      Class<?> interpreter = new Isolated().loadClass("yarnfair.hadoop.Interpreter");
      return (UnaryOperator<JsonNode>)
          interpreter.getConstructor(boolean.class).newInstance(nativeOrder);
    } catch (ReflectiveOperationException | MalformedURLException e) {
      throw new IllegalStateException("cannot load Hadoop", e);
    }
  }

  /** Loads the class path afresh, except for Jackson, whose trees cross the boundary. */
  private static final class Isolated extends URLClassLoader {
    Isolated() throws MalformedURLException {
      super(new URL[0], getPlatformClassLoader());
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        addURL(new File(entry).toURI().toURL());
      }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      return name.startsWith("com.fasterxml.jackson.")
          ? getSystemClassLoader().loadClass(name)
          : super.findClass(name);
    }
  }
}
