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
  @inlinable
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
    Signal(
      plan: .relay { [source = signal] sink, become in
        source.start(
          Sink(sink.subscription, onNext: sink.onNext) { failure in
            if let failure { become(recover(failure)) } else { sink.finish() }
          })
      })
  }
}
