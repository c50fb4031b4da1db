package yarnfair.hadoop;

/** An operation that breaks the protocol, and so never reaches Hadoop. */
final class InvalidOp extends RuntimeException {
  private static final long serialVersionUID = 1;

  InvalidOp(String message) {
    super(message);
  }

  static void unless(boolean valid, String format, Object subject) {
    if (!valid) {
      throw new InvalidOp(String.format(format, subject));
    }
  }
}
