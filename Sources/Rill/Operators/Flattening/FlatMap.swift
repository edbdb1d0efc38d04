// The order and the favour of these overloads keep a chain quick to type-check; see "Overloads" in
// docs/architecture.md.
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
  public func flatMap<U>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    merging(limit: maxConcurrent, transform)
  }

  /// Merges signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMap<U, F>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> Signal<U, F>
  ) -> Signal<U, F> where Failure == Never {
    setFailureType(to: F.self).merging(limit: maxConcurrent, transform)
  }

  /// Merges sources of any kind that fail as the source does.
  @_disfavoredOverload
  public func flatMap<S: SignalSource>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Failure {
    merging(limit: maxConcurrent) { transform($0).signal }
  }

  /// Merges sources that cannot fail, from a source that can.
  @_disfavoredOverload
  public func flatMap<S: SignalSource>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Never {
    merging(limit: maxConcurrent) { transform($0).setFailureType(to: Failure.self) }
  }

  /// Merges sources of any kind that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMap<S: SignalSource>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> S
  ) -> Signal<S.Value, S.Failure> where Failure == Never {
    setFailureType(to: S.Failure.self).merging(limit: maxConcurrent) { transform($0).signal }
  }

  /// Merges sources that cannot fail, such as properties, from one that cannot either.
  @_disfavoredOverload
  public func flatMap<S: SignalSource>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> S
  ) -> Signal<S.Value, Never> where Failure == Never, S.Failure == Never {
    merging(limit: maxConcurrent) { transform($0).signal }
  }

  func merging<U>(
    limit: Int, _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    require(limit > 0, "flatMap: maxConcurrent must be positive")
    let source = signal
    return source.innerOfJust(transform)
      ?? source.flattened(.merge(limit: limit)) { $1.add(transform($0).raw) }
  }
}
