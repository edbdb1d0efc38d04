/// Why the execution of a ``Command`` failed.
public enum CommandError<Failure: Error>: Error {
  /// The command was not enabled, and nothing was started.
  case disabled
  /// The work failed.
  case failed(Failure)
}

extension CommandError: Equatable where Failure: Equatable {}
extension CommandError: Hashable where Failure: Hashable {}
