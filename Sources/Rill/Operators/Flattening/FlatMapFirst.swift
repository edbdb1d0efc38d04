// The order and the favour of these overloads keep a chain quick to type-check; see "Overloads" in
// docs/architecture.md.
extension SignalSource {
  /// Runs the signal that `transform` makes of a value, and drops values until it has completed.
  ///
  /// ```text
  /// source        -a-b----c|
  /// for a          -1--2|
  /// for c                 -3|
  /// flatMapFirst  --1--2---3|
  /// ```
  ///
  /// `transform` is not called for a value that is dropped. Completes when the source and the
  /// running signal have. An error from either is passed on at once.
  public func flatMapFirst<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>)
    -> Signal<U, Failure>
  {
    excluding(transform)
  }

  /// Runs, when idle, signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMapFirst<U, F>(_ transform: @escaping @Sendable (Value) -> Signal<U, F>)
    -> Signal<U, F> where Failure == Never
  {
    setFailureType(to: F.self).excluding(transform)
  }

  /// Runs, when idle, sources of any kind that fail as the source does.
  @_disfavoredOverload
  public func flatMapFirst<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Failure> where S.Failure == Failure
  {
    excluding { transform($0).signal }
  }

  /// Runs, when idle, sources that cannot fail, from a source that can.
  @_disfavoredOverload
  public func flatMapFirst<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Failure> where S.Failure == Never
  {
    excluding { transform($0).setFailureType(to: Failure.self) }
  }

  /// Runs, when idle, sources of any kind that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMapFirst<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, S.Failure> where Failure == Never
  {
    setFailureType(to: S.Failure.self).excluding { transform($0).signal }
  }

  /// Runs, when idle, sources that cannot fail, such as properties, from one that cannot either.
  @_disfavoredOverload
  public func flatMapFirst<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Never> where Failure == Never, S.Failure == Never
  {
    excluding { transform($0).signal }
  }

  func excluding<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>) -> Signal<
    U, Failure
  > {
    let source = signal
    return source.innerOfJust(transform)
      ?? source.flattened(.exclusive) { if $1.isIdle { $1.add(transform($0).raw) } }
  }
}
