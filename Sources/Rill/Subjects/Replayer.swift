/// A broadcaster that keeps its last values, and sends them to each new subscriber.
final class Replayer<Value>: Broadcaster, @unchecked Sendable {
  private let capacity: Int
  private let replaysAfterEnd: Bool
  /// Safe: it is committed at the gate.
  private let history = RingBuffer<Value>()

  init(capacity: Int, replaysAfterEnd: Bool = true) {
    self.capacity = capacity
    self.replaysAfterEnd = replaysAfterEnd
    super.init(of: Value.self)
  }

  /// The last value that was committed, delivered or not. There must be one.
  var latest: Value { gate.readCommitted { history[history.count - 1] } }

  /// Keeps a value for replay, and sends it.
  func commit(_ value: Value) {
    guard capacity > 0 else { return send(typed: value) }
    // A plain value needs no care when it is evicted (workload `current-value`).
    if capacity == 1 && _isPOD(Value.self) { return commit(value) { history[0] = value } }
    // Takes the place of the value that is evicted, so that this is freed outside the lock.
    var spare = value
    commit(value) { history.rotate(&spare) }
    withExtendedLifetime(spare) {}
  }

  @inline(__always) private func commit(_ value: Value, whenFull evict: () -> Void) {
    let turn = gate.commit {
      guard case .none = ending else { return false }
      if history.count < capacity { history.append(value) } else { evict() }
      return true
    } later: {
      { self.deliver(typed: value) }
    }
    gate.take(turn) { deliver(typed: value) }
  }

  override func start(_ stage: __owned Stage) {
    var (values, catchUp): ([Value], CatchUp?) = ([], nil)
    join(stage) {
      guard !history.isEmpty, ending == nil || replaysAfterEnd else { return stage }
      (values, catchUp) = (history.elements, CatchUp(stage, of: Value.self))
      return catchUp!.stage
    } replay: {
      catchUp?.finish {
        for value in exchange(&values, with: []) {
          if stage.subscription.hasEnded { break }
          stage.send(typed: value)
        }
      }
    }
  }
}
