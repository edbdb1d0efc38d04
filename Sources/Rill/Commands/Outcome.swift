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

final class TypedOutcome<Output>: Outcome, @unchecked Sendable {  // Safe: see the variables.
  // Safe: these are committed at the gate. Most work has one output, and as a `just` a small one needs
  // no allocation and no lookup of a type (workload `command`).
  @exclusivity(unchecked) private var first: RawSignal?
  @exclusivity(unchecked) private var further: RingBuffer<Output>?

  required init() { super.init(of: Output.self, keepsValues: true) }

  override func commit(_ output: borrowing OpaqueValue) {
    let output = output.copy(as: Output.self)
    let turn = gate.commit {
      guard case .none = ending else { return false }
      if replayCount.load(ordering: .relaxed) > 0 { keep(output) }
      return true
    } later: {
      { self.deliver(typed: output) }
    }
    gate.take(turn) { deliver(typed: output) }
  }

  private func keep(_ output: Output) {
    guard first != nil else {
      first = RawSignal(just: output)
      return
    }
    if further == nil { further = RingBuffer() }
    further?.append(output)
  }

  override fileprivate func forgetOutputs() {
    let forgotten = gate.readCommitted { (first.take(), further.take()) }
    withExtendedLifetime(forgotten) {}
  }

  override func start(_ stage: __owned Stage) {
    isJoined.store(true, ordering: .relaxed)
    let catchUp = CatchUp(stage, of: Output.self)
    var earlier: (first: RawSignal?, further: [Output]?)
    join(stage) {
      earlier = (first, further?.elements)
      return catchUp.stage
    } replay: {
      catchUp.finish {
        earlier.first.take()?.sendValue(to: stage)
        for output in earlier.further.take() ?? [] { stage.send(typed: output) }
      }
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
