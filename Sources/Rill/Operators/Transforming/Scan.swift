extension SignalSource {
  /// Sends the running result of combining each value with the result before, from `initial`.
  ///
  /// ```text
  /// source      -1--2--3-|
  /// scan(0, +)  -1--3--6-|
  /// ```
  ///
  /// `initial` itself is not sent. An error or completion is passed on.
  @_disfavoredOverload @inlinable
  public func scan<U>(_ initial: U, _ next: @escaping @Sendable (U, Value) -> U) -> Signal<
    U, Failure
  > {
    running(from: initial, next)
  }

  /// Sends a running count or total.
  ///
  /// This is `scan` for an `Int`. With it, the compiler knows the type of `scan(0)` at once, and
  /// checks a long chain of untyped closures after it in milliseconds.
  @inlinable
  public func scan(_ initial: Int, _ next: @escaping @Sendable (Int, Value) -> Int) -> Signal<
    Int, Failure
  > {
    running(from: initial, next)
  }

  @inlinable
  func running<U>(from initial: U, _ next: @escaping @Sendable (U, Value) -> U) -> Signal<
    U, Failure
  > {
    lift(state: initial) { running, value, output in
      running = next(running, value)
      output.send(running)
    }
  }
}
