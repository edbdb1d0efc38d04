import Synchronization

/// The events of one execution. It keeps the outputs only while a signal could still replay them.
class Outcome: Broadcaster, @unchecked Sendable {  // Safe: it adds only atomics.
  fileprivate final let replayCount = Atomic(0)
  fileprivate final let isJoined = Atomic(false)

  /// One who subscribes just after this was false is like one who comes after the ending.
  final var hasBeenJoined: Bool { isJoined.load(ordering: .relaxed) }

  /// A signal of all the events. Make it before the work starts.
  final func makeReplay() -> RawSignal {
    replayCount.add(1, ordering: .relaxed)
    return RawSignal(Replay(of: self))
  }

  func commit(_ output: borrowing OpaqueValue) {}

  fileprivate final func dropReplay() {
    if replayCount.subtract(1, ordering: .relaxed).newValue == 0 { forgetOutputs() }
  }

  fileprivate func forgetOutputs() {}
}

final class TypedOutcome<Output>: Outcome, @unchecked Sendable {  // Safe: see `outputs`.
  /// Safe: it is committed at the gate. An array's type would be looked up at each use (workload
  /// `command`).
  private let outputs = RingBuffer<Output>()

  required init() { super.init(of: Output.self, keepsValues: true) }

  override func commit(_ output: borrowing OpaqueValue) {
    let output = output.copy(as: Output.self)
    let turn = gate.commit {
      guard case .none = ending else { return false }
      if replayCount.load(ordering: .relaxed) > 0 { outputs.append(output) }
      return true
    } later: {
      { self.deliver(typed: output) }
    }
    gate.take(turn) { deliver(typed: output) }
  }

  override fileprivate func forgetOutputs() {
    let forgotten = gate.readCommitted { outputs.takeAll() }
    withExtendedLifetime(forgotten) {}
  }

  override func start(_ stage: __owned Stage) {
    isJoined.store(true, ordering: .relaxed)
    let catchUp = CatchUp(stage, of: Output.self)
    var earlier: [Output] = []
    join(stage) {
      earlier = outputs.elements
      return catchUp.stage
    } replay: {
      catchUp.finish { for output in exchange(&earlier, with: []) { stage.send(typed: output) } }
    }
  }
}

/// What a signal of an outcome holds. Its subscriptions do not.
private final class Replay: Recipe, @unchecked Sendable {  // Safe: `outcome` is never set again.
  @exclusivity(unchecked) private var outcome: Outcome

  init(of outcome: Outcome) {
    self.outcome = outcome
    super.init(traits: outcome.traits)
  }

  deinit { if !isKnownUniquelyReferenced(&outcome) { outcome.dropReplay() } }

  override func start(_ stage: __owned Stage) { outcome.start(stage) }
}
