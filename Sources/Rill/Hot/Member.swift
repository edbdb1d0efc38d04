import Synchronization

/// Not part of `Member`: Swift 6.3 crashes on the optimised `deinit` of a generic subclass that
/// has an `Atomic` of its own, or into which this `deinit` is inlined.
@usableFromInline
class AwaitedLink: Link {
  /// Whether the subject is waiting for this subscriber to have room.
  final let isAwaited = Atomic<Bool>(false)

  @usableFromInline override init() {}

  @inline(never) deinit {}
}

/// One subscriber of a subject.
@usableFromInline
final class Member<Value: Sendable, Failure: Error>: AwaitedLink {
  @usableFromInline let sink: Sink<Value, Failure>
  @usableFromInline let broadcaster: Broadcaster<Value, Failure>
  /// Holds live events back during the replay. The subject's sender drops it once it is free.
  @usableFromInline @exclusivity(unchecked) var catchUp: Gate?

  @inlinable init(_ sink: Sink<Value, Failure>, of broadcaster: Broadcaster<Value, Failure>) {
    self.sink = sink
    self.broadcaster = broadcaster
  }

  /// Call before joining, and follow with `replay`.
  @inlinable func holdBackLiveEvents() {
    let gate = Gate()
    _ = gate.tryEnter()
    catchUp = gate
  }

  /// Sends `values`, then the live events that came meanwhile.
  @inlinable func replay(_ values: consuming RingBuffer<Value>) {
    let gate = catchUp
    for value in consume values {
      if sink.isClosed { break }
      sink.send(value)
    }
    gate?.leave()
  }

  @inlinable @inline(__always) func send(_ value: Value) {
    if catchUp == nil { sink.send(value) } else { sendWhileCatchingUp(value) }
  }

  @inlinable @inline(never) func sendWhileCatchingUp(_ value: Value) {
    if let catchUp, !catchUp.isFree { return catchUp.run { [sink] in sink.send(value) } }
    catchUp = nil
    sink.send(value)
  }

  @inlinable func finish(_ failure: Failure?) {
    if let catchUp { catchUp.run { [sink] in sink.finish(failure) } } else { sink.finish(failure) }
  }
}
