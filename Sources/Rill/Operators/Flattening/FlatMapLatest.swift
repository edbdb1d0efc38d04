// The order and the favour of these overloads keep a chain quick to type-check; see "Overloads" in
// docs/architecture.md.
extension SignalSource {
  /// Follows the signal that `transform` makes of the latest value, and releases the one before.
  ///
  /// ```text
  /// source         -a---b|
  /// for a           -1----2|
  /// for b               -3--4|
  /// flatMapLatest  --1---3--4|
  /// ```
  ///
  /// No value of an older signal follows one of a newer, whatever threads they send on. Completes
  /// when the source and the latest signal have. An error from either is passed on at once.
  public func flatMapLatest<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>)
    -> Signal<U, Failure>
  {
    switching(transform)
  }

  /// Switches among signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMapLatest<U, F>(_ transform: @escaping @Sendable (Value) -> Signal<U, F>)
    -> Signal<U, F> where Failure == Never
  {
    setFailureType(to: F.self).switching(transform)
  }

  /// Switches among sources of any kind that fail as the source does.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Failure> where S.Failure == Failure
  {
    switching { transform($0).signal }
  }

  /// Switches among sources that cannot fail, from a source that can.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Failure> where S.Failure == Never
  {
    switching { transform($0).setFailureType(to: Failure.self) }
  }

  /// Switches among sources of any kind that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, S.Failure> where Failure == Never
  {
    setFailureType(to: S.Failure.self).switching { transform($0).signal }
  }

  /// Switches among sources that cannot fail, such as properties, from one that cannot either.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Never> where Failure == Never, S.Failure == Never
  {
    switching { transform($0).signal }
  }

  func switching<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>) -> Signal<
    U, Failure
  > {
    let source = signal
    return source.innerOfJust(transform)
      ?? Signal(source: { sink in
        let switcher = Switcher(sink.stage, of: U.self)
        source.start(switcher.makeOuter { switcher.follow(transform($0).raw) })
      })
  }
}
