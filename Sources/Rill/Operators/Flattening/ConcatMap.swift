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
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, Failure
  > where S.Failure == Failure {
    concatMap { value -> Signal<S.Value, Failure> in transform(value).signal }
  }

  /// Runs in turn the signals that `transform` makes, which may be spelled `.just($0)`.
  public func concatMap<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>)
    -> Signal<U, Failure>
  {
    merging(limit: 1, transform)
  }

  /// Runs in turn signals that cannot fail, from a source that can.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, Failure
  > where S.Failure == Never {
    concatMap { transform($0).setFailureType(to: Failure.self) }
  }

  /// Runs in turn signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, S.Failure
  > where Failure == Never {
    setFailureType(to: S.Failure.self).concatMap { transform($0).signal }
  }

  /// Runs in turn sources that cannot fail, such as properties, from one that cannot either.
  @_disfavoredOverload
  public func concatMap<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S) -> Signal<
    S.Value, Never
  > where Failure == Never, S.Failure == Never {
    concatMap { value -> Signal<S.Value, Never> in transform(value).signal }
  }
}
