/// The values of one key of `flatMapGroups`, on their way to its pipeline.
///
/// They wait here while the pipeline is starting or is not subscribed to them. Those that are left
/// when it completes go to a new run of it. A subscriber's clean-up holds the group, which therefore
/// lets go of its subscribers whenever nothing more can come.
final class KeyGroup<Key, Value: Sendable>: ListNode {
  private enum Phase {
    /// A run is ending, or is being set up and may subscribe more than once before any value.
    case changing
    case running
    /// The last run has ended.
    case over
  }

  /// What the group can still expect from the source.
  private enum Input { case values, completed, abandoned }

  /// The signal that one run is given.
  private final class Values: Recipe, @unchecked Sendable {  // Safe: the group has a lock.
    let group: KeyGroup
    let run: Int

    init(of group: KeyGroup, run: Int) { (self.group, self.run) = (group, run) }

    deinit { group.valuesWereReleased(by: run) }

    override func start(_ stage: __owned Stage) { withExtendedLifetime(self) { group.add(stage) } }
  }

  let key: Key
  // Safe: these belong to the router's table, and its lock guards them.
  @exclusivity(unchecked) var expiresAt: Duration
  @exclusivity(unchecked) var isListed = true

  private let brake: GroupBrake

  // Safe: `lock` guards the rest.
  private let lock = Lock()
  private let waiting: PausingQueue<Value>
  @exclusivity(unchecked) private var subscribers: [Stage] = []
  @exclusivity(unchecked) private var phase = Phase.changing
  @exclusivity(unchecked) private var input = Input.values
  @exclusivity(unchecked) private var isDraining = false
  @exclusivity(unchecked) private var claim: GroupBrake.Claim?
  @exclusivity(unchecked) private var run = (number: 0, hasTakenValue: false, maySubscribe: true)

  init(_ key: Key, first: Value, expiresAt: Duration, brake: GroupBrake) {
    (self.key, self.expiresAt, self.brake) = (key, expiresAt, brake)
    waiting = PausingQueue(waitingFor: .work, downstream: nil, limit: brake.valve.limit)
    waiting.append(first)
  }

  // MARK: For the router

  /// Returns false if the group takes no more values, and a new one has to take this.
  func accept(_ value: Value) -> Bool {
    lock.lock()
    guard input == .values else {
      lock.unlock()
      return false
    }
    if !isIgnored { waiting.append(value) }
    drainAndUnlock()
    return true
  }

  /// Completes the values, after those that wait.
  func complete() { update { input = .completed } }

  /// Lets go of the subscribers without an ending, after the values that wait.
  func abandon() { update { if input == .values { input = .abandoned } } }

  /// Runs `pipeline` until a run of it leaves no value behind, and then calls `forget`.
  ///
  /// The stack stays flat, since a run that starts inside a delivery leaves the values to that.
  func run<U, Failure>(
    _ pipeline: @escaping (Key, Signal<Value, Never>) -> Signal<U, Failure>,
    into sink: Sink<U, Failure>, then forget: @escaping (KeyGroup) -> Void
  ) {
    let child = sink.subscription.addChild(valve: sink.subscription.valve)
    let output = sink.ending(under: child) { [self] (failure: Failure?) in
      let runsAgain = endRun(hasFailed: failure != nil)
      sink.subscription.endChild(child)
      if runsAgain && !sink.hasEnded { return run(pipeline, into: sink, then: forget) }
      forget(self)
      sink.finish(failure)
      update { (phase, input) = (.over, .completed) }
    }
    // The valve gives the context to the pipeline's own tasks, and this to shared ones.
    (child.valve?.taskContext ?? .nobody).use {
      let values = Values(of: self, run: lock.withLock { run.number })
      pipeline(key, Signal(raw: RawSignal(values))).start(output)
    }
    update { if phase == .changing { phase = .running } }
  }

  // MARK: Runs and their subscribers

  /// The present run has let go of the values without ever taking one. A pipeline such as `.never`
  /// would otherwise fill the queue, and stop the source for good.
  private var isIgnored: Bool { !run.hasTakenValue && !run.maySubscribe && subscribers.isEmpty }

  private func add(_ stage: Stage) {
    let limit = waiting.valve.limit
    if limit != Valve.defaultLimit { stage.subscription.valve?.limitNextQueue(to: limit) }
    lock.withLock { subscribers.append(stage) }
    stage.subscription.addCleanUp { [self] in updateSubscribers {} }
    updateSubscribers {}
  }

  private func valuesWereReleased(by number: Int) {
    updateSubscribers { if number == run.number { run.maySubscribe = false } }
  }

  /// Takes out those that have ended. While the run changes, whoever changes it drains afterwards.
  private func updateSubscribers(_ change: () -> Void) {
    lock.lock()
    change()
    let old = subscribers
    if old.contains(where: \.subscription.hasEnded) {
      subscribers = old.filter { !$0.subscription.hasEnded }
    }
    let dropped = isIgnored ? waiting.takeAll() : nil
    if phase == .changing { lock.unlock() } else { drainAndUnlock() }
    withExtendedLifetime((old, dropped)) {}
  }

  /// Returns true if another run is needed. One that took no value would take none again.
  private func endRun(hasFailed: Bool) -> Bool {
    var dropped: RingBuffer<Value>?
    let runsAgain = lock.withLock {
      let runsAgain = !hasFailed && run.hasTakenValue && !waiting.isEmpty
      run = (run.number &+ 1, hasTakenValue: false, maySubscribe: true)
      phase = .changing
      guard !runsAgain else { return true }
      input = .completed
      if !waiting.isEmpty { dropped = waiting.takeAll() }
      return false
    }
    return withExtendedLifetime(dropped) { runsAgain }
  }

  // MARK: Delivering

  private func update(_ change: () -> Void) {
    lock.lock()
    change()
    drainAndUnlock()
  }

  /// One thread at a time sends what waits. Then the source is paused or resumed, as need be.
  private func drainAndUnlock() {
    var mustWake = false
    if !exchange(&isDraining, with: true) {
      while phase != .changing, subscribers.contains(where: { !$0.subscription.hasEnded }) {
        if !waiting.isEmpty {
          sendFirst()
        } else if input != .values {
          mustWake = updateClaim() || mustWake
          dismissSubscribers()
        } else {
          break
        }
        lock.lock()
      }
      isDraining = false
    }
    let hasRoomAgain = waiting.reopenIfRoom()
    // A pipeline that was full when its values ended keeps its claim until it has room or is over.
    let isFinishing = input != .values && phase != .over && waiting.isEmpty && subscribers.isEmpty
    if !isFinishing { mustWake = updateClaim() || mustWake }
    lock.unlock()
    if hasRoomAgain { waiting.valve.wake() }
    if mustWake { Subscription.afterEnding(brake.valve.wake) }
  }

  /// Unlocks.
  private func sendFirst() {
    run.hasTakenValue = true
    let (value, stages) = (waiting.removeFirst(), subscribers)
    lock.unlock()
    for stage in stages { stage.send(typed: value) }
  }

  /// Unlocks.
  private func dismissSubscribers() {
    let (stages, isCompleted) = (exchange(&subscribers, with: []), input == .completed)
    lock.unlock()
    if isCompleted { for stage in stages { stage.finish(nil) } }
  }

  /// If it returns true, the caller has to wake the source's valve.
  private func updateClaim() -> Bool {
    let valves = phase == .over ? [] : blockedValves()
    guard let current = claim ?? (valves.isEmpty ? nil : GroupBrake.Claim()) else { return false }
    claim = valves.isEmpty ? nil : current
    return brake.update(current, waitingFor: valves)
  }

  /// What the source has to wait for. A subscriber that may be waiting for another branch of the
  /// pipeline counts only when they all do.
  private func blockedValves() -> [Valve] {
    if waiting.valve.isClosed && !waiting.isEmpty { return [waiting.valve] }
    guard subscribers.contains(where: { $0.subscription.isPaused }) else { return [] }
    let valves = subscribers.compactMap(\.subscription.valve)
    if subscribers.allSatisfy(\.subscription.isPaused) { return valves }
    let behind = valves.first { $0.blocker(for: .consumer) != nil }
    return behind.map { [$0.mindingOnlyWhatPasses] } ?? []
  }
}
