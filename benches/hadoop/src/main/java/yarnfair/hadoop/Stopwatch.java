package yarnfair.hadoop;

/** Adds up the time spent in calls to the scheduler. */
final class Stopwatch {
  interface Call {
    void run() throws Exception;
  }

  private long nanos;

  void time(Call call) throws Exception {
    long start = System.nanoTime();
    try {
      call.run();
    } finally {
      nanos += System.nanoTime() - start;
    }
  }

  long nanos() {
    return nanos;
  }
}
