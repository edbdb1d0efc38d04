// The order and the favour of these overloads keep a chain quick to type-check; see "Overloads" in
// docs/architecture.md.
extension SignalSource {
  /// Runs the signal that `transform` makes of each value, one at a time and in order.
  ///
  /// ```text
  /// source     -a-b|
  /// for a       -1--2|
  /// for b            -3|
  /// concatMap  --1--2-3|
  /// ```
  ///
  /// The source is asked to pause when many signals wait. Completes when the source and every inner
  /// signal have. An error from any of them is passed on at once.
  public func concatMap<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>)
    -> Signal<U, Failure>
  {
    merging(limit: 1, transform)
  }

  /// Runs in turn signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func concatMap<U, F>(_ transform: @escaping @Sendable (Value) -> Signal<U, F>) -> Signal<
    U, F
  > where Failure == Never {
    setFailureType(to: F.self).merging(limit: 1, transform)
  }

  /// Runs in turn sources of any kind that fail as the source does.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, Failure
  > where S.Failure == Failure {
    merging(limit: 1) { transform($0).signal }
  }

  /// Runs in turn sources that cannot fail, from a source that can.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, Failure
  > where S.Failure == Never {
    merging(limit: 1) { transform($0).setFailureType(to: Failure.self) }
  }

  /// Runs in turn sources of any kind that can fail, from a source that cannot.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, S.Failure
  > where Failure == Never {
    setFailureType(to: S.Failure.self).merging(limit: 1) { transform($0).signal }
  }

  /// Runs in turn sources that cannot fail, such as properties, from one that cannot either.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, Never
  > where Failure == Never, S.Failure == Never {
    merging(limit: 1) { transform($0).signal }
  }
}
