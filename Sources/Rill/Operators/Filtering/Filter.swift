extension SignalSource {
  /// Sends the values that satisfy `isIncluded`.
  ///
  /// ```text
  /// source             -1--2--3-|
  /// filter { $0 > 1 }  ----2--3-|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable
  public func filter(_ isIncluded: @escaping @Sendable (Value) -> Bool) -> Signal<Value, Failure> {
    lift { value, output in if isIncluded(value) { output.send(value) } }
  }
}
