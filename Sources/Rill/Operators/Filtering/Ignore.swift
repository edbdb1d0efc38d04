extension SignalSource {
  /// Sends the values that are not equal to `value`.
  ///
  /// ```text
  /// source     -a--b--c-|
  /// ignore(b)  -a-----c-|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable public func ignore(_ value: Value) -> Signal<Value, Failure> where Value: Equatable {
    filter { $0 != value }
  }

  /// Sends no value.
  ///
  /// ```text
  /// source          -a--b-|
  /// ignoreValues()  ------|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable public func ignoreValues() -> Signal<Value, Failure> { silenced() }

  /// Sends the source's values or, if it completes without any, `value`.
  ///
  /// ```text
  /// source             ---|
  /// defaultIfEmpty(x)  ---(x|)
  /// ```
  ///
  /// An error is passed on, with no default.
  @inlinable public func defaultIfEmpty(_ value: Value) -> Signal<Value, Failure> {
    transform(state: true) { isEmpty, next, output in
      isEmpty = false
      output.send(next)
    } onCompleted: { isEmpty, output in
      if isEmpty { output.send(value) }
    }
  }

  /// The ending alone, as a signal of any type.
  @inlinable func silenced<U>() -> Signal<U, Failure> { lift { _ in { _ in } } }
}
