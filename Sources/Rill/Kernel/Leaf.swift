import Synchronization

/// The stage of one part of a plan that is no plan itself, or of the outer signal of a `flatMap`.
final class Leaf: Stage, GateTarget {
  private enum Phase: UInt8, AtomicRepresentable {
    case starting, endedWhileStarting, running
  }

  private let runner: PlanRunner
  private let frame: Frame?
  private let gate: Gate?
  private let allowance: Allowance?
  /// Where the value of an inner `just` goes. Safe: the runner holds it (workload `flat-map`).
  private let justOutput: Unmanaged<Stage>?
  private let phase = Atomic(Phase.starting)
  private let startingThread = CurrentThread.id
  // Safe: `phase` hands these over between the thread that starts the part and the one that ends it.
  /// Nil where that of its subscription will do.
  @exclusivity(unchecked) private var capturedContext: TaskContext?
  @exclusivity(unchecked) private var error: (any Error)?
  @exclusivity(unchecked) private var hasEscaped = false
  /// Set if a scheduler has ended the part on another thread than the one that is starting it.
  @exclusivity(unchecked) private var wayBack: WayBack?

  @inline(__always) static func part(in runner: PlanRunner, under frame: Frame?, _ strand: Strand)
    -> Leaf
  {
    let step = Step(opaque: { value, stage in stage.as(Leaf.self) { $0.pass(value) } })
    let leaf = Leaf(frame?.dropsValues == true ? .discard : step, in: runner, under: frame, strand)
    if strand.allowance != nil && (frame?.isJoin == false || frame?.next != nil) {
      leaf.subscription.asksForCause = true
    }
    return leaf
  }

  /// `step` calls `spawn` for each value.
  convenience init(
    spawningBy step: Step, in runner: PlanRunner, under join: Frame, _ strand: Strand
  ) {
    self.init(step, in: runner, under: join, strand)
    allowance?.stragglers = Stragglers.make(behind: runner.valve)
    subscription.asksForCause = true
  }

  @inline(__always) private init(
    _ step: Step, in runner: PlanRunner, under frame: Frame?, _ strand: Strand
  ) {
    // Safe: the caller holds the runner, and that its stages and theirs (workload `catch`).
    let gate = runner.serialized == nil ? nil : borrow(runner.serialized!) { $0.gate }
    var valve = strand.allowance ?? gate ?? runner.valve
    if frame?.standby != nil { valve = frame?.standby?.listener(above: valve) }
    let input = runner.withScope(of: frame) { $0.addChild(valve: valve) }
    input.context = strand.context
    (self.runner, self.frame, self.gate) = (runner, frame, gate)
    allowance = strand.allowance
    justOutput =
      gate == nil || frame?.dropsValues == true ? nil : .passUnretained(runner.serialized!)
    super.init(input, step: step, next: runner.output) { stage, error in
      stage.as(Leaf.self) { $0.end(error) }
    }
  }

  private var context: TaskContext? { subscription.context ?? capturedContext }

  var valueType: Any.Type { runner.valueType }

  /// Returns what follows the part, if that ends before it has finished starting.
  func start(_ part: RawSignal) -> PlanRunner.Action? {
    launch(part) ? nil : takeSequel()
  }

  /// For the starting thread. What follows a scheduler's ending goes back there, as it would have run
  /// there had that come a moment later.
  @inline(__always) private func takeSequel() -> PlanRunner.Action? {
    guard let wayBack else { return sequel(wasCutOff: false) }
    sendSequel(by: wayBack)
    return nil
  }

  @inline(never) private func sendSequel(by wayBack: WayBack) {
    capturedContext = context ?? .capture()
    // Safe: this thread is done with it.
    wayBack.send { [leaf = Transfer(self)] in
      leaf.value.runner.run(leaf.value.sequel(wasCutOff: false))
    }
  }

  /// Returns false if the part has ended meanwhile, and the caller has to go on.
  @inline(__always) private func launch(_ part: RawSignal) -> Bool {
    part.start(self)
    if frame?.isJoin == false && phase.load(ordering: .acquiring) == .starting {
      capturedContext = context ?? .capture()
    }
    return phase.compareExchange(
      expected: .starting, desired: .running, ordering: .acquiringAndReleasing
    ).exchanged
  }

  /// Runs `inner` beside the other parts of the join.
  @inline(__always) func spawn(_ inner: RawSignal) {
    guard inner.isJust else { return start(inner: inner) }
    guard let justOutput else { return }
    Allowance.charging(allowance) { justOutput.lend { inner.sendValue(to: $0) } }
  }

  private func start(inner: RawSignal) {
    let join = frame!
    let running = join.running.add(1, ordering: .relaxed).oldValue
    let strand = runner.branch(
      for: inner, payer: allowance, context: Cause.sender(orElse: context))
    StackGuard.checkInAnyBuild()
    var (isOver, error): (Bool, (any Error)?) = (false, nil)
    Stragglers.watching(allowance?.stragglers) {
      guard !(inner.recipe is Plan) else {
        error = runner.run(.start(inner, under: join, strand), inside: join)
        return
      }
      let leaf = Leaf.part(in: runner, under: join, strand)
      guard !leaf.launch(inner) else { return }
      isOver = leaf.error == nil
      if !isOver, let next = leaf.takeSequel() { error = runner.run(next, inside: join) }
    }
    if isOver { return leaveJoin(join, strand) }
    if let error {
      hasEscaped = true
      return end(error)
    }
    allowance?.isJoiningLiveSignals.store(
      inner.traits.contains(.listens) && join.running.load(ordering: .relaxed) > running,
      ordering: .relaxed)
  }

  /// For an inner signal that has completed at once. It cannot be the last part, since this is one.
  @inline(__always) private func leaveJoin(_ join: Frame, _ strand: Strand) {
    strand.allowance?.retire()
    join.running.subtract(1, ordering: .acquiringAndReleasing)
    allowance?.isJoiningLiveSignals.store(false, ordering: .relaxed)
  }

  @inline(__always) private func pass(_ value: borrowing OpaqueValue) {
    Allowance.charging(allowance) {
      if gate != nil { gate!.send(value, to: self) } else { passOn(value) }
    }
  }

  @inline(__always) func deliver(_ value: borrowing OpaqueValue) {
    if !subscription.isDisposed { passOn(value) }
  }

  private func end(_ error: (any Error)?) {
    runner.withScope(of: frame) { $0.endChild(subscription) }
    // Only an outer signal has stragglers, whose values its error would cost.
    if error != nil && !hasEscaped, let stragglers = allowance?.stragglers, stragglers.isClosed {
      return runner.scope(of: frame).whenReady(behind: stragglers) { self.end(error) }
    }
    self.error = error
    if startingThread != CurrentThread.id && phase.load(ordering: .relaxed) == .starting {
      wayBack = Place.wayBack
    }
    let isHandedBack = phase.compareExchange(
      expected: .starting, desired: .endedWhileStarting, ordering: .acquiringAndReleasing
    ).exchanged
    if !isHandedBack { runner.run(sequel(wasCutOff: Cause.current.contains(.liveSource))) }
  }

  private func sequel(wasCutOff: Bool) -> PlanRunner.Action {
    if hasEscaped { return .escape(error!, from: frame!) }
    let strand = Strand(allowance: allowance, context: context, wasCutOff: wasCutOff)
    return error.map { .fail($0, frame, strand) } ?? .complete(frame, strand)
  }
}
