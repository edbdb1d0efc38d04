/// Where several inputs, or an input and a timer, meet on their way to one sink.
///
/// Every closure given here runs inside the gate, so together they may share `Confined` state and
/// call the sink. They must not subscribe there: an endless synchronous source would only fill the
/// gate's queue. `gate.afterLeaving` is the place for that, and for `Valve.wake`.
@usableFromInline
struct Junction: Sendable {
  @usableFromInline let subscription: Subscription
  @usableFromInline let gate: Gate

  @inlinable init(_ subscription: Subscription) {
    self.subscription = subscription
    gate = Gate(downstream: subscription.valve)
  }

  /// A subscription for one input. Disposing it also drops what that input has queued at the gate.
  ///
  /// An operator that queues passes a valve of its own, whose `downstream` is the gate.
  @inlinable func makeInput(valve: Valve? = nil) -> Child {
    subscription.makeChild(valve: valve ?? gate)
  }

  /// Subscribes to `source`. It is released before `onEnd` runs.
  @inlinable @inline(__always)
  func start<Value, Failure>(
    _ source: Signal<Value, Failure>, as input: Child? = nil,
    onNext: @escaping (Value) -> Void, onEnd: @escaping (Failure?) -> Void
  ) {
    let inlet = Inlet(input ?? makeInput(), gate: gate, onNext: onNext, onEnd: onEnd)
    source.start(
      Sink(inlet.input.subscription, onNext: { inlet.send($0) }, onEnd: { inlet.finish($0) }))
  }

  /// Runs `action` in the gate after `delay`. Once the result is disposed in the gate, it will not.
  @usableFromInline @discardableResult
  func schedule(on scheduler: some Scheduler, after delay: Duration, _ action: @escaping () -> Void)
    -> Child
  {
    let timer = makeInput()
    timer.subscription.runOnce(on: scheduler, after: delay) {
      gate.run {
        guard !timer.subscription.isDisposed else { return }
        timer.dispose()
        action()
      }
    }
    return timer
  }
}

/// Takes the events of one input through a junction's gate.
@usableFromInline
final class Inlet<Value, Failure> {
  @usableFromInline let input: Child
  @usableFromInline let gate: Gate
  @usableFromInline let onNext: (Value) -> Void
  @usableFromInline let onEnd: (Failure?) -> Void

  @inlinable @inline(__always)
  init(
    _ input: Child, gate: Gate, onNext: @escaping (Value) -> Void,
    onEnd: @escaping (Failure?) -> Void
  ) {
    self.input = input
    self.gate = gate
    self.onNext = onNext
    self.onEnd = onEnd
  }

  @inlinable @inline(__always) func send(_ value: Value) {
    guard gate.tryEnter() else { return gate.runContended { self.deliver(value) } }
    deliver(value)
    gate.leave()
  }

  @inlinable @inline(__always) func deliver(_ value: Value) {
    if !input.subscription.isDisposed { onNext(value) }
  }

  @inlinable func finish(_ failure: Failure?) {
    input.subscription.close()
    gate.run { [self] in
      guard !input.subscription.isDisposed else { return }
      input.dispose()
      onEnd(failure)
    }
  }
}
