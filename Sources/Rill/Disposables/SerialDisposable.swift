/// Holds one disposable at a time, and disposes it when the next takes its place.
public final class SerialDisposable: Disposable, DisposableGroup {
  private struct State {
    var inner: (any Disposable)?
    var isDisposed = false
  }

  let lifespan = Subscription()
  private let state: Locked<State>

  /// Creates a disposable that holds `inner`.
  public init(_ inner: (any Disposable)? = nil) { state = Locked(State(inner: inner)) }

  deinit {
    var inner = state.withLock { $0.inner.take() }
    if inner is any DisposableGroup { FlatRelease.release(&inner) }
  }

  /// The disposable that is held. Setting it disposes the one before.
  ///
  /// Once this has been disposed, whatever is set is disposed at once, and not kept.
  public var inner: (any Disposable)? {
    get { state.withLock { $0.inner } }
    set {
      let unwanted: (any Disposable)? = state.withLock { state in
        if state.isDisposed { return newValue }
        if state.inner === newValue { return nil }
        return exchange(&state.inner, with: newValue)
      }
      unwanted?.dispose()
    }
  }

  /// Whether it has been disposed.
  public var isDisposed: Bool { state.withLock { $0.isDisposed } }

  /// Disposes what it holds, and whatever it is given from now on.
  public func dispose() { disposeMembers() }

  func surrenderMembers() -> [any Disposable] {
    let inner = state.withLock { state in
      state.isDisposed = true
      return state.inner.take()
    }
    lifespan.dispose()
    return inner.map { [$0] } ?? []
  }
}
