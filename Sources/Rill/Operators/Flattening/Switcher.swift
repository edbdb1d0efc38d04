import Synchronization

/// One subscription that follows the latest of its inner signals.
///
/// It is the stage, inside the gate, to which they all send. Switching happens outside the gate.
/// What an old input still sends is dropped inside it, because that input has been disposed.
final class Switcher: Stage {
  private let gate: Gate
  private let valueType: Any.Type
  private let outerValve: RelayValve
  /// Whether the present inner signal has sent a value while the output was paused.
  private let hasPassedPause = Atomic<Bool>(false)
  /// Belongs to the outer signal until that has ended, and then to the gate's owner.
  @exclusivity(unchecked) private var current: Subscription?
  /// Belongs to the gate's owner.
  private var isOuterDone = false

  init(_ output: Stage, of valueType: Any.Type) {
    self.valueType = valueType
    gate = Gate(downstream: output.subscription.valve, role: .awaitsEnding)
    outerValve = RelayValve(downstream: gate, heeding: .timeSlice)
    let step = Step(opaque: { value, stage in stage.as(Switcher.self) { $0.pass(value) } })
    super.init(output.subscription, step: step, next: output) { stage, error in
      if error != nil || stage.as(Switcher.self, { $0.isOuterDone }) { stage.next.finish(error) }
    }
  }

  /// The sink for the outer signal. `onNext` runs outside the gate, and calls `follow`.
  @inline(__always) func makeOuter<Value, Failure>(onNext: @escaping (Value) -> Void) -> Sink<
    Value, Failure
  > {
    let outer = subscription.makeChild(valve: outerValve)
    return Sink(outer.subscription, onNext: onNext) { [self] failure in
      outer.dispose()
      gate.run { [self] in
        isOuterDone = true
        // In the gate, an inner signal that has ended shows as a disposed input.
        if failure != nil || current?.isDisposed != false { next.finish(failure) }
      }
    }
  }

  func follow(_ inner: RawSignal) {
    let old = current.take()
    let input = subscription.addChild(valve: gate, replacing: old)
    old?.dispose()
    current = input
    inner.start(Inlet(input, gate: gate, of: valueType, to: self, onEnd: Inlet.endInGate))
    guard hasPassedPause.load(ordering: .relaxed) || gate.isClosed else { return }
    hasPassedPause.store(false, ordering: .relaxed)
    outerValve.countValue()
  }

  private func pass(_ value: borrowing OpaqueValue) {
    if subscription.valve?.blocker(for: .full) != nil {
      hasPassedPause.store(true, ordering: .relaxed)
    }
    passOn(value)
  }
}
