extension SignalSource {
  /// Sends the running result of combining each value with the result before, from `initial`.
  ///
  /// ```text
  /// source      -1--2--3-|
  /// scan(0, +)  -1--3--6-|
  /// ```
  ///
  /// `initial` itself is not sent. An error or completion is passed on.
  @inlinable @inline(__always)
  public func scan<U>(_ initial: U, _ next: @escaping @Sendable (U, Value) -> U) -> Signal<
    U, Failure
  > {
    lift { sink in
      let stage = Stage(initial, sink)
      return { value in
        let result = next(stage.state, value)
        stage.state = result
        stage.sink.send(result)
      }
    }
  }
}
