extension SignalSource {
  /// An operator with one input that handles values and the ending, and may change both types.
  ///
  /// `onEnd` takes nil for completion, and has to finish the sink before it returns.
  @inlinable @inline(__always)
  func liftEvents<U, F>(
    onNext: @escaping @Sendable (Value, Sink<U, F>) -> Void,
    onEnd: @escaping @Sendable (Failure?, Sink<U, F>) -> Void
  ) -> Signal<U, F> {
    Signal(source: { [source = signal] sink in
      source.start(
        Sink(sink.subscription, onNext: { onNext($0, sink) }, onEnd: { onEnd($0, sink) }))
    })
  }

  /// An operator that handles only the ending, and costs a value nothing.
  ///
  /// `onEnd` takes nil for completion, and has to finish the sink before it returns.
  @inlinable @inline(__always)
  func liftEnding<F>(_ onEnd: @escaping @Sendable (Failure?, Sink<Value, F>) -> Void)
    -> Signal<Value, F>
  {
    Signal(source: { [source = signal] sink in
      source.start(Sink(sink.subscription, onNext: sink.onNext, onEnd: { onEnd($0, sink) }))
    })
  }
}
