extension Signal {
  /// Sends the values of all signals as they come. They are subscribed to in order.
  ///
  /// ```text
  /// first   -a---c|
  /// second  ---b----d|
  /// merge   -a-b-c--d|
  /// ```
  ///
  /// Completes when all have, or at once if there are none. An error is passed on at once.
  public static func merge(_ signals: [Self]) -> Self {
    signals.isEmpty ? .empty : Signal(plan: .merge(signals.map(\.raw)))
  }

  /// The same, for sources of any kind, such as subjects and properties.
  @_disfavoredOverload public static func merge(_ sources: any SignalSource<Value, Failure>...)
    -> Self
  {
    merge(sources.map { $0.signal })
  }

  /// The same, for signals, which may be spelled `.just(1)`.
  public static func merge(_ signals: Self...) -> Self { merge(signals) }
}

extension SignalSource {
  /// Sends the values of this signal and of `other` as they come.
  ///
  /// ```text
  /// source  -a---c|
  /// other   ---b----d|
  /// merge   -a-b-c--d|
  /// ```
  ///
  /// Completes when both have. An error from either is passed on at once. Folding this in a loop
  /// does not deepen the stack.
  @_disfavoredOverload
  public func merge(with other: some SignalSource<Value, Failure>) -> Signal<
    Value, Failure
  > {
    .merge([signal, other.signal])
  }

  /// Sends the values of this signal and of `other`, which may be spelled `.just(1)`.
  public func merge(with other: Signal<Value, Failure>) -> Signal<Value, Failure> {
    .merge([signal, other])
  }

  // Not generic, so that it also settles the choice where neither can fail.
  /// Sends the values of this signal and of one that cannot fail.
  @_disfavoredOverload
  public func merge(with other: any SignalSource<Value, Never>) -> Signal<Value, Failure> {
    .merge([signal, other.signal.setFailureType(to: Failure.self)])
  }

  /// Sends the values of this signal, which cannot fail, and of one that can.
  @_disfavoredOverload
  public func merge<F>(with other: Signal<Value, F>) -> Signal<Value, F> where Failure == Never {
    .merge([setFailureType(to: F.self), other])
  }

  // Not on a `Signal`, or one more overload would fit at every link of a chain of subjects.
  /// The same, where both are subjects or properties.
  @_disfavoredOverload
  public func merge<F>(with other: some SignalSource<Value, F> & AnyObject) -> Signal<Value, F>
  where Self: AnyObject, Failure == Never {
    .merge([setFailureType(to: F.self), other.signal])
  }
}
