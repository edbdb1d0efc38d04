/// One subscription that follows the latest of its inner signals.
///
/// Switching happens outside the gate. What an old input still sends is dropped inside it, because
/// that input has been disposed.
@usableFromInline
final class Switcher<Value: Sendable, Failure: Error> {
  @usableFromInline let sink: Sink<Value, Failure>
  @usableFromInline let junction: Junction
  /// Belongs to the outer signal until that has ended, and then to the gate's owner.
  @usableFromInline @exclusivity(unchecked) var current: Child?
  /// Belongs to the gate's owner.
  @usableFromInline @exclusivity(unchecked) var isOuterDone = false

  @inlinable init(_ sink: Sink<Value, Failure>) {
    self.sink = sink
    junction = Junction(sink.subscription)
  }

  /// Call outside the gate.
  @inlinable @inline(__always) func follow(_ inner: Signal<Value, Failure>) {
    current?.dispose()
    let input = junction.makeInput()
    current = input
    junction.start(inner, as: input) { [self] value in
      sink.send(value)
    } onEnd: { [self] failure in
      if failure != nil || isOuterDone { sink.finish(failure) }
    }
  }

  /// Call inside the gate, where an inner signal that has ended shows as a disposed input.
  @inlinable func endOuter(_ failure: Failure?) {
    isOuterDone = true
    if failure != nil || current?.subscription.isDisposed != false { sink.finish(failure) }
  }
}
