/// One subscription to a `zip` of any number of inputs. Its state belongs to the gate's owner.
final class Zipper {
  /// The values of one input that wait for partners.
  final class Lane<Value> {
    fileprivate let queue: PausingQueue<Value>
    @exclusivity(unchecked) fileprivate var isCompleted = false

    fileprivate init(_ queue: PausingQueue<Value>) { self.queue = queue }
  }

  private let output: Stage
  private let junction: Junction
  /// Inputs may be started inside one another, on more than one thread.
  private let starts = Locked((waiting: RingBuffer<() -> Void>(), depth: 0))
  @exclusivity(unchecked) private(set) var emptyLanes = 0
  /// A completed input has no value left, so there can be no further result.
  @exclusivity(unchecked) private var isExhausted = false
  /// How long a lane gets before the remaining inputs are started from inside its source.
  @exclusivity(unchecked) private var patience = 2 * Valve.defaultLimit

  init(_ output: Stage) {
    self.output = output
    junction = Junction(output.subscription)
  }

  /// Make them all before starting.
  func makeLane<Value>(of type: Value.Type) -> Lane<Value> {
    emptyLanes += 1
    return Lane(PausingQueue(waitingFor: .partner, downstream: junction.gate))
  }

  /// `send` takes one value from every lane.
  func add<Value, Failure>(
    _ source: Signal<Value, Failure>, to lane: Lane<Value>, send: @escaping () -> Void
  ) {
    add(source, to: lane) { [self] value in
      put(value, in: lane)
      send()
    }
  }

  /// `send` is given the value that completes a row, and takes one from every other lane.
  @inline(__always) func add<Value, Failure>(
    _ source: Signal<Value, Failure>, to lane: Lane<Value>,
    completing send: @escaping (Value) -> Void
  ) {
    let start = { [self] in
      source.start(
        junction.sink(for: junction.makeInput(valve: lane.queue.valve)) { [self] value in
          guard emptyLanes == 1 && lane.queue.isEmpty else { return put(value, in: lane) }
          send(value)
          if isExhausted { output.finish(nil) }
        } onEnd: { [self] failure in
          lane.isCompleted = true
          if failure != nil || lane.queue.isEmpty { output.finish(failure) }
        })
    }
    starts.withLock { $0.waiting.append(start) }
  }

  /// Subscribes to the inputs, in order.
  func start() {
    starts.withLock { $0.depth += 1 }
    while let start = starts.withLock({ $0.waiting.popFirst() }) { start() }
    starts.withLock { $0.depth -= 1 }
  }

  @inline(__always) func take<Value>(from lane: Lane<Value>) -> Value {
    let value = lane.queue.removeFirst()
    if lane.queue.isEmpty {
      emptyLanes &+= 1
      if lane.isCompleted { isExhausted = true }
    }
    if lane.queue.reopenIfRoom() { junction.gate.afterLeaving(lane.queue.valve.wake) }
    return value
  }

  @inline(__always) private func put<Value>(_ value: Value, in lane: Lane<Value>) {
    if lane.queue.isEmpty { emptyLanes &-= 1 }
    lane.queue.append(value)
    // For the lookouts, since the valve has just closed.
    if lane.queue.count == lane.queue.valve.limit {
      junction.gate.afterLeaving(lane.queue.valve.wake)
    }
    if lane.queue.count == patience { startTheRest() }
  }

  /// An input that cannot pause may never return by itself. Each start from inside one takes stack,
  /// so past a certain depth each has to wait twice as long.
  private func startTheRest() {
    let (isAnyWaiting, depth) = starts.withLock { (!$0.waiting.isEmpty, $0.depth) }
    guard isAnyWaiting else { return }
    if depth >= 16 { patience = min(patience, .max / 2) * 2 }
    junction.gate.afterLeaving(start)
  }
}
