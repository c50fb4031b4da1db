package yarnfair.hadoop;

import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;

/** A file system of one file, in memory. The local one would start a statistics thread. */
final class AllocationFile extends FilterFileSystem {
  private static byte[] content;

  static void install(Configuration conf) {
    conf.set("fs.file.impl", AllocationFile.class.getName());
    conf.setBoolean("fs.file.impl.disable.cache", true);
    conf.set(FairSchedulerConfiguration.ALLOCATION_FILE, "/fair-scheduler.xml");
  }

  /** Runs a call that reads the allocation file, which holds this text. */
  static void serve(String text, Stopwatch.Call reader) throws Exception {
    content = text.getBytes(StandardCharsets.UTF_8);
    // The XML parser prints its complaints as well as throwing them.
    PrintStream err = System.err;
    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    try {
      reader.run();
    } finally {
      System.setErr(err);
    }
  }

  @Override
  public void initialize(URI name, Configuration conf) {}

  @Override
  public FSDataInputStream open(Path path) {
    return new FSDataInputStream(new Content());
  }

  private static final class Content extends FSInputStream {
    private int position;

    @Override
    public int read() {
      return position < content.length ? Byte.toUnsignedInt(content[position++]) : -1;
    }

    @Override
    public void seek(long target) {
      position = Math.toIntExact(target);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }
}
