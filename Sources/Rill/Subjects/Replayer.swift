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
    guard capacity > 0 else { return send(value) }
    // Takes the place of the value that is evicted, so that this is freed outside the lock.
    var spare = value
    let turn = gate.commit {
      guard case .none = ending else { return false }
      if history.count < capacity { history.append(value) } else { history.rotate(&spare) }
      return true
    } later: {
      { OpaqueValue.lend(value) { self.deliver($0) } }
    }
    gate.take(turn) { OpaqueValue.lend(value) { deliver($0) } }
    withExtendedLifetime(spare) {}
  }

  override func start(_ stage: Stage) {
    var (values, catchingUp): ([Value], Gate?) = ([], nil)
    join(stage) {
      guard !history.isEmpty, ending == nil || replaysAfterEnd else { return stage }
      let gate = Gate()
      _ = gate.tryEnter()
      (values, catchingUp) = (history.elements, gate)
      return CatchUp(stage, of: Value.self, behind: gate)
    } replay: {
      for value in exchange(&values, with: []) {
        if stage.subscription.hasEnded { break }
        OpaqueValue.lend(value) { stage.send($0) }
      }
      catchingUp?.leave()
    }
  }
}
