/// Runs a closure when it is first disposed.
public final class ActionDisposable: Disposable, Ending {
  let end = Subscription()

  /// Creates a disposable that runs `action` once, on the thread that disposes it, and frees it.
  public init(_ action: @escaping @Sendable () -> Void = {}) { end.onClose(action) }

  /// Whether it has been disposed.
  public var isDisposed: Bool { end.isClosed }

  /// Runs the action, unless it has been run.
  public func dispose() { end.dispose() }
}
