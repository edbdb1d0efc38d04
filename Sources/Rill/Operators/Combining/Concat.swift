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

  /// The same, for sources of any kind, such as subjects and properties.
  @_disfavoredOverload public static func concat(_ sources: any SignalSource<Value, Failure>...)
    -> Self
  {
    concat(sources.map { $0.signal })
  }

  /// The same, for signals, which may be spelled `.just(1)`.
  public static func concat(_ signals: Self...) -> Self { concat(signals) }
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

  // Not generic, so that it also settles the choice where neither can fail.
  /// Sends in turn the values of this signal and of one that cannot fail.
  @_disfavoredOverload
  public func concat(_ next: any SignalSource<Value, Never>) -> Signal<Value, Failure> {
    .concat([signal, next.signal.setFailureType(to: Failure.self)])
  }

  /// Sends in turn the values of this signal, which cannot fail, and of one that can.
  @_disfavoredOverload
  public func concat<F>(_ next: Signal<Value, F>) -> Signal<Value, F> where Failure == Never {
    .concat([setFailureType(to: F.self), next])
  }

  // Not on a `Signal`, or one more overload would fit at every link of a chain of subjects.
  /// The same, where both are subjects or properties.
  @_disfavoredOverload
  public func concat<F>(_ next: some SignalSource<Value, F> & AnyObject) -> Signal<Value, F>
  where Self: AnyObject, Failure == Never {
    .concat([setFailureType(to: F.self), next.signal])
  }
}
