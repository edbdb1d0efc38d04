extension SignalSource {
  /// Sends the first `count` values, and completes together with the last of them.
  ///
  /// ```text
  /// source   -a--b--c-|
  /// take(2)  -a--(b|)
  /// ```
  ///
  /// An earlier error or completion is passed on. With zero, the source is never subscribed to.
  public func take(_ count: Int) -> Signal<Value, Failure> {
    require(count >= 0, "take: count must not be negative")
    guard count > 0 else { return .empty }
    return lift(state: count) { remaining, value, output in
      remaining -= 1
      output.send(value)
      if remaining == 0 { output.finish() }
    }
  }
}
