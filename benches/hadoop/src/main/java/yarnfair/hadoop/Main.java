package yarnfair.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;

/** Reads one operation a line and writes one answer a line. */
public final class Main {
  private static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Main() {}

  public static void main(String[] args) throws IOException {
    boolean nativeOrder = List.of(args).equals(List.of("--native-order"));
    if (args.length > 0 && !nativeOrder) {
      System.err.println("usage: run [--native-order] < operations.jsonl");
      System.exit(2);
    }

    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Writer out =
        new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
    // A stray print in a library must not be taken for an answer.
    System.setOut(System.err);

    HadoopCopies hadoop = new HadoopCopies(nativeOrder);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      out.write(MAPPER.writeValueAsString(answer(hadoop, line)));
      out.write('\n');
      out.flush();
    }
  }

  private static JsonNode answer(HadoopCopies hadoop, String line) {
    try {
      return hadoop.answer(MAPPER.readTree(line));
    } catch (JsonProcessingException e) {
      return Json.error("not JSON: " + e.getOriginalMessage());
    }
  }
}
