// In each family of overloads, only the one for a `Signal` with the same failure is favoured. The
// compiler then tries no other when that fits, where it would try all in every combination.
extension SignalSource {
  /// Subscribes to the signal that `transform` makes of each value, and merges their values.
  ///
  /// ```text
  /// source   -a---b|
  /// for a     -1----2|
  /// for b         -3---4|
  /// flatMap  --1---32--4|
  /// ```
  ///
  /// With `maxConcurrent` signals running, further ones wait their turn, and the source is asked
  /// to pause when many do. Completes when the source and every inner signal have. An error from
  /// any of them is passed on at once.
  @_disfavoredOverload @inlinable
  public func flatMap<S: SignalSource>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Failure {
    merging(limit: maxConcurrent) { transform($0).signal }
  }

  /// Merges the signals that `transform` makes, which may be spelled `.just($0)`.
  @inlinable
  public func flatMap<U>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    merging(limit: maxConcurrent, transform)
  }

  @inlinable
  func merging<U>(
    limit: Int, _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    require(limit > 0, "flatMap: maxConcurrent must be positive")
    return signal.flattening(transform) { source, sink in
      let flattener = Flattener(sink, limit: limit)
      source.start(flattener.makeOuter { flattener.add(transform($0)) })
    }
  }
}

extension Signal {
  /// The signal that `start` runs. With `just` as the outer signal every strategy comes to the one
  /// inner signal, which then runs in its place, so that recursion through it stays flat.
  @inlinable @inline(__always)
  func flattening<U>(
    _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>,
    start: @escaping @Sendable (Self, Sink<U, Failure>) -> Void
  ) -> Signal<U, Failure> {
    if case .just(let value) = storage { return .deferred { transform(value) } }
    return Signal<U, Failure>(source: { start(self, $0) })
  }
}
