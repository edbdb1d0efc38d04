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
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Failure> where S.Failure == Failure
  {
    flatMapLatest { value -> Signal<S.Value, Failure> in transform(value).signal }
  }

  /// Switches among the signals that `transform` makes, which may be spelled `.just($0)`.
  public func flatMapLatest<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>)
    -> Signal<U, Failure>
  {
    let source = signal
    return source.innerOfJust(transform)
      ?? Signal(source: { sink in
        let switcher = Switcher(sink.stage, of: U.self)
        source.start(switcher.makeOuter { switcher.follow(transform($0).raw) })
      })
  }

  /// Switches among signals that cannot fail, from a source that can.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Failure> where S.Failure == Never
  {
    flatMapLatest { transform($0).setFailureType(to: Failure.self) }
  }

  /// Switches among signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, S.Failure> where Failure == Never
  {
    setFailureType(to: S.Failure.self).flatMapLatest { transform($0).signal }
  }

  /// Switches among sources that cannot fail, such as properties, from one that cannot either.
  @_disfavoredOverload
  public func flatMapLatest<S: SignalSource>(_ transform: @escaping @Sendable (Value) -> S)
    -> Signal<S.Value, Never> where Failure == Never, S.Failure == Never
  {
    flatMapLatest { value -> Signal<S.Value, Never> in transform(value).signal }
  }
}

extension SignalSource where Value: SignalSource {
  /// Follows the latest signal that the source has sent, and releases the one before.
  ///
  /// ```text
  /// source            -A---B|
  /// A                  -1----2|
  /// B                      -3--4|
  /// switchToLatest()  --1---3--4|
  /// ```
  ///
  /// Completes when the source and the latest signal have. An error from either is passed on at
  /// once.
  public func switchToLatest() -> Signal<Value.Value, Failure> where Value.Failure == Failure {
    flatMapLatest { $0.signal }
  }

  /// Switches among signals that cannot fail, from a source that can.
  @_disfavoredOverload
  public func switchToLatest() -> Signal<Value.Value, Failure> where Value.Failure == Never {
    map { $0.setFailureType(to: Failure.self) }.switchToLatest()
  }

  /// Switches among signals that can fail, from a source that cannot.
  @_disfavoredOverload
  public func switchToLatest() -> Signal<Value.Value, Value.Failure> where Failure == Never {
    setFailureType(to: Value.Failure.self).switchToLatest()
  }
}
