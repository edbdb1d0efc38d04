/// A hot signal: it passes what it is sent to those who are subscribed at that moment.
///
/// ```text
/// sent     -a--b--c-|
/// joins       ^
/// gets     ----b--c-|
/// ```
public final class Subject<Value: Sendable, Failure: Error>: SubjectProtocol, Feedable {
  @usableFromInline let broadcaster: Broadcaster<Value, Failure>

  /// Makes a subject with no subscribers.
  @inlinable public init() { broadcaster = Broadcaster(capacity: 0) }

  @inlinable deinit { broadcaster.abandon() }

  /// The subject's events. Holding this, or subscribing to it, does not keep the subject alive.
  @inlinable public var signal: Signal<Value, Failure> { broadcaster.signal }

  /// Sends `value` to the subscribers, in the order in which they subscribed.
  @inlinable public func send(_ value: Value) { broadcaster.broadcast(value) }

  /// Ends the subject with an error, for present and later subscribers.
  @inlinable public func fail(_ error: Failure) { broadcaster.finish(error) }

  /// Completes the subject, for present and later subscribers.
  @inlinable public func complete() { broadcaster.finish(nil) }

  @usableFromInline func makeFeed() -> Subscription { broadcaster.makeFeed() }
}
