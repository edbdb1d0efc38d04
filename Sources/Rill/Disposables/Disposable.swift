/// Something that can be stopped: a subscription, scheduled work, or a group of them.
///
/// Dropping a disposable does not dispose it. To tie one to an object, use `Lifetime`.
public protocol Disposable: AnyObject, Sendable {
  /// Whether it has been disposed, or has ended by itself.
  var isDisposed: Bool { get }

  /// Stops it. Safe from any thread, from inside a handler, and more than once.
  func dispose()
}
