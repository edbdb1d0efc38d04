extension SignalSource {
  /// Sends the running result of combining each value with the result before, from `initial`.
  ///
  /// ```text
  /// source      -1--2--3-|
  /// scan(0, +)  -1--3--6-|
  /// ```
  ///
  /// `initial` itself is not sent. An error or completion is passed on.
  @inlinable
  public func scan<U>(_ initial: U, _ next: @escaping @Sendable (U, Value) -> U) -> Signal<
    U, Failure
  > {
    lift { sink in
      let running = Confined(initial)
      return { value in
        let result = next(running.value, value)
        running.value = result
        sink.send(result)
      }
    }
  }
}
