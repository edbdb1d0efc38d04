/// Runs a closure when it is first disposed.
public final class ActionDisposable: Disposable, Ending {
  let lifespan = Subscription()

  /// Creates a disposable that runs `action` once, on the thread that disposes it, and frees it.
  public init(_ action: @escaping @Sendable () -> Void = {}) { lifespan.addCleanUp(action) }

  /// Whether it has been disposed.
  public var isDisposed: Bool { lifespan.hasEnded }

  /// Runs the action, unless it has been run.
  public func dispose() { lifespan.dispose() }
}
