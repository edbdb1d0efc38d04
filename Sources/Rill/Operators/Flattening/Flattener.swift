/// One subscription that merges inner signals, at most `limit` at a time.
///
/// It is the stage of the outer signal. Only the output passes the gate. Inner signals are started
/// outside it, by one loop at a time, so that the stack stays flat however many finish at once.
final class Flattener: Stage {
  enum Strategy {
    /// Inner signals beyond the limit wait their turn.
    case merge(limit: Int)
    /// The step adds an inner signal only while there is none.
    case exclusive
    /// Inner signals lead to further ones, so pausing the outer signal would not slow them.
    case recursive(limit: Int)
  }

  private enum Action {
    case start(RawSignal)
    case complete, wakeOuter, none
  }

  /// The way to the output for a value that needs no subscription.
  let serialized: Inlet
  private let strategy: Strategy
  private let limit: Int
  /// Stands between the outer signal and a pause below, unless the two go together.
  private let outerValve: RelayValve?
  /// For inner signals that have had to wait, and so start on somebody else's thread.
  private let subscriberContext: TaskContext?
  private let loops = LoopLimit()

  // `lock` guards the rest.
  private let lock = Lock()
  private let waiting: PausingQueue<RawSignal>
  private var running = 0
  /// Running inner signals that nothing can end any more.
  private var abandoned = 0
  private var isStarting = false
  private var isOuterDone = false
  /// How many inner signals may still start before a pause below reaches the outer signal.
  private var startsUntilHeeding = 0

  /// `step` takes the outer signal's values, and calls `add`.
  init(_ output: Stage, of valueType: Any.Type, strategy: Strategy, step: Step) {
    let gate = Gate(downstream: output.subscription.valve, role: .awaitsEnding)
    let relay = { RelayValve(downstream: gate, heeding: .timeSlice) }
    switch strategy {
    case .merge(let limit): (self.limit, outerValve) = (limit, limit == .max ? nil : relay())
    case .exclusive: (limit, outerValve) = (.max, relay())
    case .recursive(let limit): (self.limit, outerValve) = (limit, nil)
    }
    self.strategy = strategy
    subscriberContext =
      if case .recursive = strategy { gate.taskContext ?? .capture() } else {
        limit == .max ? nil : gate.taskContext ?? .capture()
      }
    serialized = Inlet(output.subscription, gate: gate, of: valueType, to: output, onEnd: nil)
    waiting = PausingQueue(waitingFor: .work, downstream: outerValve ?? gate)
    super.init(output.subscription.addChild(valve: waiting.valve), step: step, next: output) {
      stage, error in stage.as(Flattener.self) { $0.outerDidEnd(error) }
    }
    if limit != .max { outerValve?.heedDownstream() }
  }

  /// Whether no inner signal is running or waiting.
  var isIdle: Bool { lock.withLock { running == 0 && waiting.isEmpty } }

  /// Starts `inner` now, or when its turn comes.
  @inline(__always) func add(_ inner: RawSignal) {
    guard limit == .max && inner.isJust else { return enqueue(inner) }
    inner.sendValue(to: serialized)
    outerValve?.countValue()
  }

  /// `add`, for a caller that may itself be inside an inner signal.
  func enqueue(_ inner: RawSignal) {
    let action = lock.withLock {
      waiting.append(inner)
      return isStarting ? .none : nextAction()
    }
    perform(action, hasWaited: false)
  }

  /// Says that the next inner signal is no further round of a loop, and so must not wait for room.
  func noteOuterValue() { loops.reset() }

  private var gate: Gate { serialized.gate }

  private func finishOutput(_ error: (any Error)?) {
    gate.run { [serialized] in serialized.finish(error) }
  }

  private func outerDidEnd(_ error: (any Error)?) {
    next.subscription.disposeChild(subscription)
    if let error { finishOutput(error) } else { update { isOuterDone = true } }
  }

  private func update(_ change: () -> Void) {
    let action = lock.withLock {
      change()
      return isStarting ? .none : nextAction()
    }
    perform(action, hasWaited: true)
  }

  private func perform(_ first: Action, hasWaited: Bool) {
    var (action, hasWaited) = (first, hasWaited)
    while case .start(let inner) = action {
      guard !serialized.subscription.hasEnded else { return }
      if case .recursive = strategy, loops.mustWait(behind: gate) { return postpone(action) }
      start(inner, hasWaited: hasWaited)
      (action, hasWaited) = (lock.withLock { nextAction() }, true)
      if case .merge = strategy, case .start = action, loops.mustWait(behind: gate) {
        return postpone(action)
      }
    }
    if case .complete = action { finishOutput(nil) }
    if case .wakeOuter = action { waiting.valve.wake() }
  }

  private func postpone(_ action: Action) {
    serialized.subscription.whenReady(behind: gate) { self.perform(action, hasWaited: true) }
  }

  private func nextAction() -> Action {
    isStarting = running < limit && !waiting.isEmpty
    if isStarting {
      running += 1
      return .start(waiting.removeFirst())
    }
    if isOuterDone { return running == 0 ? .complete : .none }
    return waiting.reopenIfRoom() ? .wakeOuter : .none
  }

  private func start(_ inner: RawSignal, hasWaited: Bool) {
    // An inner signal that others may wait for has a valve of its own, to say how it ended.
    let own = subscriberContext.map { Valve(downstream: gate, taskContext: hasWaited ? $0 : nil) }
    let input = serialized.subscription.addChild(valve: own ?? gate)
    let abandonment = limit == .max ? nil : DeinitAction { [self] in innerWasAbandoned() }
    let inlet = Inlet(input, gate: gate, of: serialized.valueType, to: next) { [self] _, error in
      abandonment?.cancel()
      serialized.subscription.endChild(input)
      if let error { finishOutput(error) } else { innerDidComplete(own) }
    }
    if hasWaited, let subscriberContext {
      subscriberContext.use { inner.start(inlet) }
    } else {
      inner.start(inlet)
    }
    guard let outerValve else { return }
    guard limit != .max else { return outerValve.countValue() }
    let heeds = lock.withLock {
      exchange(&startsUntilHeeding, with: max(0, startsUntilHeeding - 1))
    }
    if heeds == 0 { outerValve.heedDownstream() }
  }

  /// After an inner signal that a subject's value has ended, the next one may be for the same
  /// subject. So the outer signal has to keep them coming, or values would be missed.
  private func innerDidComplete(_ valve: Valve?) {
    let (isFromOutside, wasCutOff) = lock.withLock {
      // One that ends while it starts has had no event from outside, whatever subject it used.
      let wasCutOff = !isStarting && valve?.isMarked(.wasCutOff) == true
      if wasCutOff { startsUntilHeeding = Valve.defaultLimit / 4 }
      return (!isStarting, wasCutOff)
    }
    if case .merge = strategy, isFromOutside { loops.reset() } else if wasCutOff { loops.reset() }
    update { running -= 1 }
    if wasCutOff { outerValve?.open() }
  }

  /// A paused source holds its stage, and only an inner signal that ends can resume it.
  private func innerWasAbandoned() {
    let isStuck = lock.withLock {
      abandoned += 1
      return abandoned == limit
    }
    if isStuck { waiting.valve.abandon() }
  }
}

extension Signal {
  /// The signal that merges what `add` gives to the flattener for each value.
  @inline(__always) func flattened<U>(
    _ strategy: Flattener.Strategy, _ add: @escaping @Sendable (Value, Flattener) -> Void
  ) -> Signal<U, Failure> {
    let step = Step { (value: Value, stage) in stage.as(Flattener.self) { add(value, $0) } }
    return Signal<U, Failure>(
      raw: RawSignal { raw.start(Flattener($0, of: U.self, strategy: strategy, step: step)) })
  }

  /// With `just` as the outer signal every strategy comes to the one inner signal, which then runs
  /// in its place, so that recursion through it stays flat. Nil for any other signal.
  func innerOfJust<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>) -> Signal<
    U, Failure
  >? {
    guard raw.isJust else { return nil }
    return .deferred {
      let inner = Confined<Signal<U, Failure>?>(nil)
      start(Sink(Subscription(), onNext: { inner.value = transform($0) }, onEnd: { _ in }))
      return inner.value!
    }
  }
}
