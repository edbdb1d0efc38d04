/// Whatever can be subscribed to. Every operator is written once, on this protocol.
public protocol SignalSource<Value, Failure>: Sendable {
  /// What the source sends.
  associatedtype Value: Sendable
  /// What it can fail with, or `Never`.
  associatedtype Failure: Error

  /// The source's events, with no way to send to it.
  var signal: Signal<Value, Failure> { get }
}
