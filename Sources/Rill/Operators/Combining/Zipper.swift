/// One subscription to a `zip` of any number of inputs. Its state belongs to the gate's owner.
@usableFromInline
final class Zipper<Output: Sendable, Failure: Error> {
  /// The values of one input that wait for partners.
  @usableFromInline
  final class Lane<Value: Sendable> {
    @usableFromInline @exclusivity(unchecked) var queue = RingBuffer<Value>()
    @usableFromInline @exclusivity(unchecked) var isCompleted = false
    @usableFromInline let valve: Valve

    @inlinable init(valve: Valve) { self.valve = valve }
  }

  @usableFromInline let sink: Sink<Output, Failure>
  @usableFromInline let junction: Junction
  @usableFromInline let unstarted = Locked(RingBuffer<() -> Void>())
  @usableFromInline @exclusivity(unchecked) var emptyLanes = 0
  /// A completed input has no value left, so there can be no further result.
  @usableFromInline @exclusivity(unchecked) var isExhausted = false

  @inlinable init(_ sink: Sink<Output, Failure>) {
    self.sink = sink
    junction = Junction(sink.subscription)
  }

  @inlinable func makeLane<Value>(of type: Value.Type = Value.self) -> Lane<Value> {
    emptyLanes += 1
    return Lane(valve: Valve(downstream: junction.gate))
  }

  /// `combine` takes one value from every lane.
  @inlinable @inline(__always)
  func add<Value>(
    _ source: Signal<Value, Failure>, to lane: Lane<Value>, combine: @escaping () -> Output
  ) {
    let start = { [self] in
      junction.start(source, as: junction.makeInput(valve: lane.valve)) { [self] value in
        put(value, in: lane)
        guard emptyLanes == 0 else { return }
        sink.send(combine())
        if isExhausted { sink.finish() }
      } onEnd: { [self] failure in
        lane.isCompleted = true
        if failure != nil || lane.queue.isEmpty { sink.finish(failure) }
      }
    }
    unstarted.withLock { $0.append(start) }
  }

  /// Subscribes to the inputs, in order.
  @inlinable func start() {
    while let start = unstarted.withLock({ $0.popFirst() }) { start() }
  }

  @inlinable @inline(__always) func take<Value>(from lane: Lane<Value>) -> Value {
    let value = lane.queue.popFirst()!
    if lane.queue.isEmpty {
      emptyLanes &+= 1
      if lane.isCompleted { isExhausted = true }
    }
    if lane.queue.count == Valve.highWaterMark / 4 && lane.valve.isClosed {
      lane.valve.setClosed(false)
      junction.gate.afterLeaving(lane.valve.wake)
    }
    return value
  }

  @inlinable @inline(__always) func put<Value>(_ value: Value, in lane: Lane<Value>) {
    if lane.queue.isEmpty { emptyLanes &-= 1 }
    lane.queue.append(value)
    if lane.queue.count == Valve.highWaterMark {
      lane.valve.setClosed(true)
    } else if lane.queue.count == 2 * Valve.highWaterMark {
      // This input cannot pause. If it is still inside `start`, it may never return by itself.
      junction.gate.afterLeaving(start)
    }
  }
}
