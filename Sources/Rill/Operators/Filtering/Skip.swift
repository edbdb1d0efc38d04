extension SignalSource {
  /// Sends all but the first `count` values.
  ///
  /// ```text
  /// source   -a--b--c-|
  /// skip(2)  -------c-|
  /// ```
  ///
  /// An error or completion is passed on.
  public func skip(_ count: Int) -> Signal<Value, Failure> {
    require(count >= 0, "skip: count must not be negative")
    return lift(state: count) { remaining, value, output in
      if remaining > 0 { remaining -= 1 } else { output.send(value) }
    }
  }
}
