/// Disposes what it holds when it is deallocated. An owner keeps one in a stored property.
///
/// ```swift
/// final class Ticker {
///   private let lifetime = Lifetime()
///
///   init(prices: Signal<Double, Never>) {
///     prices.subscribe { print($0) }.dispose(with: lifetime)
///   }
/// }
/// ```
///
/// Disposal is in the order of addition. What ends sooner is let go of as it ends.
public final class Lifetime: Sendable {
  fileprivate let held = CompoundDisposable()

  /// Creates a lifetime that holds nothing.
  public init() {}

  deinit { held.dispose() }

  /// Ends when the lifetime ends, and does not keep it alive. Use `listenForEnd` on it.
  var lifespan: Subscription { held.lifespan }
}

extension Disposable {
  /// Disposes this when `lifetime` is deallocated, unless it has ended by then.
  public func dispose(with lifetime: Lifetime) {
    withExtendedLifetime(lifetime) { lifetime.held.add(self) }
  }
}
