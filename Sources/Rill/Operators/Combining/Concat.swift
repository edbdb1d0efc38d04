extension Signal {
  /// Sends the values of each signal in turn, subscribing to one when the one before completes.
  ///
  /// ```text
  /// first   -a-b|
  /// second      --c|
  /// concat  -a-b--c|
  /// ```
  ///
  /// Completes after the last, or at once if there are none. An error is passed on at once.
  public static func concat(_ signals: [Self]) -> Self {
    signals.isEmpty ? .empty : Signal(plan: .concat(signals.map(\.raw)))
  }
}

extension SignalSource {
  /// Sends this signal's values and, when it has completed, those of `next`.
  ///
  /// ```text
  /// source  -a-b|
  /// next        --c|
  /// concat  -a-b--c|
  /// ```
  ///
  /// An error from either is passed on at once. Folding this in a loop does not deepen the stack.
  @_disfavoredOverload
  public func concat(_ next: some SignalSource<Value, Failure>) -> Signal<Value, Failure> {
    .concat([signal, next.signal])
  }

  /// Sends this signal's values and then those of `next`, which may be spelled `.just(1)`.
  public func concat(_ next: Signal<Value, Failure>) -> Signal<Value, Failure> {
    .concat([signal, next])
  }
}
