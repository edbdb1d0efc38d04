extension SignalSource {
  /// An operator with one input that handles values, and passes endings on.
  ///
  /// `makeStep` runs once for each subscription, so the step may close over mutable state.
  @inlinable @inline(__always)
  func lift<U>(
    _ makeStep: @escaping @Sendable (Sink<U, Failure>) -> (Value) -> Void
  ) -> Signal<U, Failure> {
    Signal(source: { [source = signal] sink in
      source.start(Sink(sink.subscription, onNext: makeStep(sink), onEnd: sink.onEnd))
    })
  }
}
