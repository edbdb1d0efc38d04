extension SignalSource {
  /// The general operator: each value gives an inner signal to merge, or stops the source.
  ///
  /// `makeStep` runs once for each subscription, so the step may close over mutable state. After
  /// `.last` or `.stop` the source is released, and the inner signals that are running carry on.
  ///
  /// ```text
  /// source    -a---b---c--
  /// .next      -1|
  /// .last          -2---3|
  /// bind      --1---2---3|
  /// ```
  ///
  /// Completes when the source and every inner signal have. An error is passed on at once. This
  /// costs a signal for each value; `transform` is the cheap way to write an operator.
  @inlinable
  public func bind<U>(
    _ makeStep: @escaping @Sendable () -> (Value) -> BindStep<Signal<U, Failure>>
  ) -> Signal<U, Failure> {
    Signal(source: { [source = signal] sink in
      let step = makeStep()
      let flattener = Flattener(sink, limit: .max)
      let outer = flattener.makeOuter { flattener.add($0) }
      source.start(
        Sink(
          outer.subscription,
          onNext: { value in
            switch step(value) {
            case .next(let inner): outer.send(inner)
            case .last(let inner): outer.finish(with: inner)
            case .stop: outer.finish()
            }
          }, onEnd: outer.onEnd))
    })
  }
}
