package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Converts between Hadoop's resource vectors and their forms in the protocol. */
final class Amounts {
  /** Memory and vcores come first in every vector. */
  private static final int FIRST_EXTRA = 2;

  private Amounts() {}

  static List<String> extraNames() {
    ResourceInformation[] types = ResourceUtils.getResourceTypesArray();
    List<String> names = new ArrayList<>();
    for (int i = FIRST_EXTRA; i < types.length; i++) {
      names.add(types[i].getName());
    }
    return names;
  }

  static Resource read(JsonNode from) {
    Resource amount = Resource.newInstance(Json.wide(from, "memory"), Json.integer(from, "vcores"));
    JsonNode extras = from.path("resources");
    for (Map.Entry<String, JsonNode> extra : extras.properties()) {
      String name = extra.getKey();
      InvalidOp.unless(extraNames().contains(name), "unknown resource %s", name);
      amount.setResourceValue(name, Json.wide(extras, name));
    }
    return amount;
  }

  static ObjectNode write(Resource amount, ObjectNode to) {
    to.put("memory", amount.getMemorySize()).put("vcores", amount.getVirtualCores());
    for (String name : extraNames()) {
      to.withObjectProperty("resources").put(name, amount.getResourceValue(name));
    }
    return to;
  }

  static ArrayNode pair(Resource amount) {
    return Json.object().arrayNode().add(amount.getMemorySize()).add(amount.getVirtualCores());
  }
}
