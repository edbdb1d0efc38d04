/// One subscription that follows the latest of its inner signals.
///
/// Switching happens outside the gate. What an old input still sends is dropped inside it, because
/// that input has been disposed.
@usableFromInline
final class Switcher<Value: Sendable, Failure: Error> {
  /// What an inner signal sends to. One is made for each switch, and it holds two references where
  /// a junction's `Inlet` holds five (workload `switch`).
  @usableFromInline
  final class Input {
    @usableFromInline let switcher: Switcher
    @usableFromInline let subscription: Subscription

    @inlinable @inline(__always) init(_ subscription: Subscription, of switcher: Switcher) {
      self.switcher = switcher
      self.subscription = subscription
    }
  }

  @usableFromInline let sink: Sink<Value, Failure>
  @usableFromInline let junction: Junction
  /// Belongs to the outer signal until that has ended, and then to the gate's owner.
  @usableFromInline @exclusivity(unchecked) var current: Subscription?
  /// Belongs to the gate's owner.
  @usableFromInline @exclusivity(unchecked) var isOuterDone = false

  @inlinable init(_ sink: Sink<Value, Failure>) {
    self.sink = sink
    junction = Junction(sink.subscription)
  }

  /// Call outside the gate.
  @inlinable @inline(never) func follow(_ inner: Signal<Value, Failure>) {
    if let old = current.take() { junction.subscription.disposeChild(old) }
    let input = Input(junction.subscription.addChild(valve: junction.gate), of: self)
    current = input.subscription
    inner.start(
      Sink(
        input.subscription, onNext: { input.switcher.send($0, from: input.subscription) },
        onEnd: { input.switcher.end(input.subscription, $0) }))
  }

  /// Inlined, this would retain and release each object that it reaches through `Input`.
  @inlinable @inline(never) func send(_ value: Value, from input: Subscription) {
    guard junction.gate.tryEnter() else {
      return junction.gate.runContended { if !input.isDisposed { self.sink.send(value) } }
    }
    if !input.isDisposed { sink.send(value) }
    junction.gate.leave()
  }

  @inlinable func end(_ input: Subscription, _ failure: Failure?) {
    input.close()
    junction.gate.run { [self] in
      guard !input.isDisposed else { return }
      junction.subscription.disposeChild(input)
      if failure != nil || isOuterDone { sink.finish(failure) }
    }
  }

  /// Call inside the gate, where an inner signal that has ended shows as a disposed input.
  @inlinable func endOuter(_ failure: Failure?) {
    isOuterDone = true
    if failure != nil || current?.isDisposed != false { sink.finish(failure) }
  }
}
