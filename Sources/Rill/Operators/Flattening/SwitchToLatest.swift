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
    switching { $0.signal }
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
