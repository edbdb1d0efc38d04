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

/// An operator's state together with its sink, so that the operator's closures capture one object
/// and need no allocation of their own (workload `subscribe`). As in `Confined`, events never
/// overlap, so the state goes without an exclusivity check.
@usableFromInline
final class Stage<State, Value: Sendable, Failure: Error> {
  @usableFromInline @exclusivity(unchecked) var state: State
  @usableFromInline let sink: Sink<Value, Failure>

  @inlinable init(_ state: State, _ sink: Sink<Value, Failure>) {
    self.state = state
    self.sink = sink
  }
}
