package yarnfair.hadoop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;

/** Strict readers for the fields of an operation, and the answers that all operations share. */
final class Json {
  private Json() {}

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  static ObjectNode rejected() {
    return object().put("rejected", true);
  }

  static ObjectNode error(String message) {
    return object().put("error", message);
  }

  static String text(JsonNode op, String key) {
    InvalidOp.unless(op.path(key).isTextual(), "%s must be a string", key);
    return op.get(key).textValue();
  }

  static long wide(JsonNode op, String key) {
    JsonNode value = op.path(key);
    boolean valid = value.isIntegralNumber() && value.canConvertToLong();
    InvalidOp.unless(valid, "%s must be a 64-bit integer", key);
    return value.longValue();
  }

  static int integer(JsonNode op, String key) {
    InvalidOp.unless(op.path(key).isInt(), "%s must be a 32-bit integer", key);
    return op.get(key).intValue();
  }

  static boolean flag(JsonNode op, String key, boolean fallback) {
    InvalidOp.unless(!op.has(key) || op.get(key).isBoolean(), "%s must be true or false", key);
    return op.path(key).asBoolean(fallback);
  }

  /** A missing list is empty. */
  static List<String> names(JsonNode op, String key) {
    InvalidOp.unless(!op.hasNonNull(key) || op.get(key).isArray(), "%s must be a list", key);
    List<String> names = new ArrayList<>();
    for (JsonNode name : op.path(key)) {
      InvalidOp.unless(name.isTextual(), "%s must hold strings", key);
      names.add(name.textValue());
    }
    return names;
  }
}
