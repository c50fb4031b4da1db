package yarnfair.live;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.SleepJob;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.yarn.applications.distributedshell.Client;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Submits each job of a workload file at its time. The file is checked before this runs. */
public final class Submitter {
  private Submitter() {}

  private record Tasks(int count, int megabytes, int seconds) {
    static Tasks parse(String[] words, int first) {
      return new Tasks(
          Integer.parseInt(words[first]),
          Integer.parseInt(words[first + 1]),
          Integer.parseInt(words[first + 2]));
    }
  }

  private record Line(
      String name, int second, String queue, String user, String kind, Tasks tasks, Tasks reduces) {
    static Line parse(String text) {
      String[] words = text.split("\\s+");
      Tasks reduces = words.length > 8 ? Tasks.parse(words, 8) : new Tasks(0, 1024, 0);
      int second = Integer.parseInt(words[1]);
      return new Line(words[0], second, words[2], words[3], words[4], Tasks.parse(words, 5), reduces);
    }
  }

  public static void main(String[] args) throws Exception {
    List<Line> lines =
        Files.readAllLines(Path.of(args[0])).stream()
            .map(text -> text.replaceFirst("#.*", "").strip())
            .filter(text -> !text.isEmpty())
            .map(Line::parse)
            .toList();
    // The shell's client keeps its thread until the job ends.
    ScheduledExecutorService threads = Executors.newScheduledThreadPool(lines.size());
    List<Future<Void>> jobs = new ArrayList<>();
    for (Line line : lines) {
      jobs.add(threads.schedule(() -> submit(line), line.second(), TimeUnit.SECONDS));
    }
    try {
      for (Future<Void> job : jobs) {
        job.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static Void submit(Line line) throws Exception {
    PrivilegedExceptionAction<Void> action =
        () -> {
          if (line.kind().equals("mr")) {
            submitMapReduce(line);
          } else {
            runShell(line);
          }
          return null;
        };
    return UserGroupInformation.createRemoteUser(line.user()).doAs(action);
  }

  private static void submitMapReduce(Line line) throws Exception {
    Tasks maps = line.tasks();
    Tasks reduces = line.reduces();
    JobConf conf = new JobConf(new YarnConfiguration());
    conf.setQueueName(line.queue());
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, maps.megabytes());
    conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, reduces.megabytes());
    SleepJob sleep = new SleepJob();
    sleep.setConf(conf);
    // One record a second, so that tasks report progress as real ones do.
    Job job =
        sleep.createJob(
            maps.count(),
            reduces.count(),
            maps.seconds() * 1000L,
            Math.max(1, maps.seconds()),
            reduces.seconds() * 1000L,
            Math.max(1, reduces.seconds()));
    job.setJobName(line.name());
    // SleepJob is on every container's class path already.
    job.getConfiguration().unset(MRJobConfig.JAR);
    job.submit();
  }

  private static void runShell(Line line) throws Exception {
    Client client = new Client(new YarnConfiguration());
    client.init(
        new String[] {
          "-appname", line.name(),
          "-queue", line.queue(),
          "-jar", ClassUtil.findContainingJar(Client.class),
          "-master_memory", "1024",
          "-num_containers", String.valueOf(line.tasks().count()),
          "-container_memory", String.valueOf(line.tasks().megabytes()),
          "-shell_command", "sleep " + line.tasks().seconds(),
          "-timeout", String.valueOf(TimeUnit.DAYS.toMillis(1)),
        });
    client.run();
  }
}
