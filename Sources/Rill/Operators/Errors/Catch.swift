extension SignalSource {
  /// Goes on, after an error, with the signal that `recover` makes of it.
  ///
  /// ```text
  /// source    -a--#
  /// recovery      --x-|
  /// catch     -a----x-|
  /// ```
  ///
  /// Completion of either, and an error from the recovery, are passed on. A recovery may catch in
  /// its turn, to any depth.
  @_disfavoredOverload @inlinable
  public func `catch`<F>(_ recover: @escaping @Sendable (Failure) -> Signal<Value, F>) -> Signal<
    Value, F
  > {
    recovering(recover)
  }

  /// Goes on, after an error, with a signal that cannot fail, which may be spelled `.just([])`.
  @inlinable
  public func `catch`(_ recover: @escaping @Sendable (Failure) -> Signal<Value, Never>) -> Signal<
    Value, Never
  > {
    recovering(recover)
  }

  @inlinable
  func recovering<F>(_ recover: @escaping @Sendable (Failure) -> Signal<Value, F>) -> Signal<
    Value, F
  > {
    let source = signal
    if let flat = source.rescuingInPlan({ .success(recover($0)) }) { return flat }
    return Signal(
      plan: .relay { sink, become in
        source.start(
          Sink(sink.subscription, onNext: sink.onNext) { failure in
            if let failure { become(recover(failure)) } else { sink.finish() }
          })
      })
  }
}

extension Signal {
  /// A plan that handles this one's error, so that folds and recursion through it stay flat. Nil if
  /// this is no plan, or if the failure type changes, which a plan cannot hold.
  @inlinable
  func rescuingInPlan<F>(_ handler: @escaping @Sendable (Failure) -> Result<Signal<Value, F>, F>)
    -> Signal<Value, F>?
  {
    guard case .plan = storage, F.self == Failure.self else { return nil }
    // Safe: the two types are one.
    return Signal<Value, F>(plan: .rescue(self as! Signal<Value, F>) { handler($0 as! Failure) })
  }
}
