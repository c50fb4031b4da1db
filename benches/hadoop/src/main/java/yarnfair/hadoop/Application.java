package yarnfair.hadoop;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;

/**
 * An application and the protocol's numbers for its containers. Hadoop's own ids differ: a
 * reservation takes one, and each attempt counts from 1.
 */
final class Application {
  final RMAppImpl rmApp;

  private final List<ContainerId> containers = new ArrayList<>();
  private final Map<ContainerId, Integer> numbers = new HashMap<>();

  Application(RMAppImpl rmApp) {
    this.rmApp = rmApp;
  }

  RMAppAttemptImpl attempt() {
    return (RMAppAttemptImpl) rmApp.getCurrentAppAttempt();
  }

  ApplicationAttemptId attemptId() {
    return attempt().getAppAttemptId();
  }

  void granted(ContainerId id) {
    containers.add(id);
    numbers.put(id, containers.size());
  }

  ContainerId container(int number) {
    InvalidOp.unless(number >= 1 && number <= containers.size(), "unknown container %d", number);
    return containers.get(number - 1);
  }

  int number(ContainerId id) {
    return numbers.get(id);
  }
}
