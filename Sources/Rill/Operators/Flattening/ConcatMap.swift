extension SignalSource {
  /// Runs the signal that `transform` makes of each value, one at a time and in order.
  ///
  /// ```text
  /// source     -a-b|
  /// for a       -1--2|
  /// for b            -3|
  /// concatMap  --1--2-3|
  /// ```
  ///
  /// `transform` runs when the value comes, so put a call that starts work, such as a command's
  /// `execute`, inside `deferred`. The source is asked to pause when many signals wait. Completes when
  /// the source and every inner signal have. The source's error waits for the signals that came before
  /// it, and an inner signal's is passed on at once.
  public func concatMap<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>)
    -> Signal<U, Failure>
  {
    merging(limit: 1, transform)
  }
}
