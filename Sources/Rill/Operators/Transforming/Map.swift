extension SignalSource {
  /// Sends the result of `transform` for each value.
  ///
  /// ```text
  /// source          -1--2--3-|
  /// map { $0 * 2 }  -2--4--6-|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable
  public func map<U>(_ transform: @escaping @Sendable (Value) -> U) -> Signal<U, Failure> {
    lift { value, output in output.send(transform(value)) }
  }
}
