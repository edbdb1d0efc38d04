/// One thing that a signal sends: any number of values, then at most one error or completion.
public enum Event<Value: Sendable, Failure: Error>: Sendable {
  /// A value.
  case next(Value)
  /// The signal has failed, and sends nothing more.
  case error(Failure)
  /// The signal has finished, and sends nothing more.
  case completed

  init(ending failure: Failure?) { self = failure.map(Event.error) ?? .completed }
}

extension Event: Equatable where Value: Equatable, Failure: Equatable {}
extension Event: Hashable where Value: Hashable, Failure: Hashable {}
