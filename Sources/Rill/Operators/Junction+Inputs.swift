extension Junction {
  /// Subscribes to `source`, whose values stay outside the gate. Only its ending passes through.
  ///
  /// `onNext` may therefore subscribe, but must not call the sink.
  @inlinable @inline(__always)
  func startOutsideGate<Value, Failure>(
    _ source: Signal<Value, Failure>, onNext: @escaping (Value) -> Void,
    onEnd: @escaping (Failure?) -> Void
  ) {
    let input = makeInput()
    source.start(
      Sink(input.subscription, onNext: onNext) { [gate] failure in
        input.dispose()
        gate.run { onEnd(failure) }
      })
  }

  /// Subscribes to `source`, and passes all its events to `sink`.
  @inlinable @inline(__always)
  func pass<Value, Failure>(_ source: Signal<Value, Failure>, to sink: Sink<Value, Failure>) {
    start(source, onNext: { sink.send($0) }, onEnd: { sink.finish($0) })
  }

  /// Runs `action` once, at the first value or the completion of `trigger`. An error is ignored.
  @inlinable
  func watch<Value, Failure>(_ trigger: Signal<Value, Failure>, _ action: @escaping () -> Void) {
    start(trigger.take(1), onNext: { _ in }, onEnd: { if $0 == nil { action() } })
  }
}
