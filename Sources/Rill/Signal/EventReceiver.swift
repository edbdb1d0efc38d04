/// Whatever can be sent events: subscribers, subjects and channel terminals.
public protocol EventReceiver<Value, Failure>: Sendable {
  /// What it accepts.
  associatedtype Value: Sendable
  /// What it can be failed with, or `Never`.
  associatedtype Failure: Error

  /// Sends a value.
  func send(_ value: Value)
  /// Ends with an error. Later events are ignored.
  func fail(_ error: Failure)
  /// Ends without an error. Later events are ignored.
  func complete()
}

extension EventReceiver where Value == Void {
  /// Sends the empty value.
  public func send() { send(()) }
}

extension EventReceiver {
  func finish(_ failure: Failure?) {
    if let failure { fail(failure) } else { complete() }
  }
}

/// A receiver that can pause, and release, what is forwarded to it.
protocol Feedable {
  /// A subscription that pauses while the receiver has no room, and ends when the receiver does.
  func makeFeed() -> Subscription
}

extension EventReceiver {
  func feed() -> Subscription {
    (self as? any Feedable)?.makeFeed() ?? Subscription()
  }
}
