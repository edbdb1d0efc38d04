/// The values of one key of `flatMapGroups`, on their way to its pipeline.
///
/// They wait here while the pipeline is starting or is not subscribed to them. Those that are left
/// when it completes go to a new run of it.
final class KeyGroup<Key, Value: Sendable>: ListNode, @unchecked Sendable {
  let key: Key
  /// Belongs to the router.
  var expiresAt = Duration.never

  private let subject = Broadcaster(of: Value.self)
  private let sourceValve: RelayValve

  // Safe: `lock` guards the rest.
  private let lock = Lock()
  private let waiting = PausingQueue<Value>(waitingFor: .work, downstream: nil)
  private var subscribers: [Subscription] = []
  private var isStarting = true
  private var isDraining = false
  /// It takes no more values.
  private var isClosed = false
  private var isPausingSource = false
  private var hasRunTakenValue = false
  /// The present run has let go of the values without ever taking one.
  private var isIgnored = false
  private var runs = 0

  init(_ key: Key, first: Value, pausing sourceValve: RelayValve) {
    (self.key, self.sourceValve) = (key, sourceValve)
    waiting.valve.limit = sourceValve.limit
    waiting.append(first)
  }

  // MARK: For the router

  /// Returns false if the group is over, and a new one has to take the value.
  func accept(_ value: Value) -> Bool {
    let isAccepted = lock.withLock {
      if !isClosed && !isIgnored { waiting.append(value) }
      return !isClosed
    }
    if isAccepted { drain() }
    return isAccepted
  }

  /// Completes the values, after those that wait.
  func complete() { update { isClosed = true } }

  func abandon() { subject.abandon() }

  /// Runs `pipeline` until a run of it leaves no value behind, and then calls `forget`.
  func running<U, Failure>(
    _ pipeline: @escaping @Sendable (Signal<Value, Never>) -> Signal<U, Failure>,
    then forget: @escaping () -> Void
  ) -> Signal<U, Failure> {
    let run = Signal<U, Failure>(source: { [self] sink in
      pipeline(makeValues()).start(sink)
      update { isStarting = false }
    })
    let next = { [self] () -> RawSignal in
      if endRun() { return running(pipeline, then: forget).raw }
      forget()
      return Signal<U, Failure>.empty.raw
    }
    return .concat([run, Signal(plan: .deferred(next))])
  }

  // MARK: Runs and their subscribers

  private func makeValues() -> Signal<Value, Never> {
    let run = lock.withLock {
      (isStarting, hasRunTakenValue) = (true, false)
      return runs
    }
    let release = DeinitAction { [weak self] in self?.valuesWereReleased(by: run) }
    return Signal(source: { [self] sink in
      let subscription = sink.subscription
      if sourceValve.limit != Valve.defaultLimit {
        subscription.valve?.limitNextQueue(to: sourceValve.limit)
      }
      subject.start(sink.stage)
      lock.withLock { subscribers.append(subscription) }
      subscription.addCleanUp { [weak self, unowned subscription] in self?.remove(subscription) }
      drain()
      withExtendedLifetime(release) {}
    })
  }

  private func remove(_ subscription: Subscription) {
    update { subscribers.removeAll { $0 === subscription } }
  }

  /// A pipeline such as `.never` would otherwise fill the queue, and stop the source for good.
  private func valuesWereReleased(by run: Int) {
    var dropped: RingBuffer<Value>?
    update {
      guard run == runs, subscribers.isEmpty, !hasRunTakenValue else { return }
      (isIgnored, dropped) = (true, waiting.takeAll())
    }
    withExtendedLifetime(dropped) {}
  }

  /// Returns true if another run is needed. One that took no value would take none again.
  private func endRun() -> Bool {
    var (runsAgain, dropped): (Bool, RingBuffer<Value>?) = (false, nil)
    update {
      runsAgain = hasRunTakenValue && !waiting.isEmpty
      (runs, isStarting) = (runs &+ 1, true)
      if !runsAgain { (isClosed, dropped) = (true, waiting.takeAll()) }
    }
    return withExtendedLifetime(dropped) { runsAgain }
  }

  // MARK: Delivering

  private func update(_ change: () -> Void) {
    lock.withLock(change)
    drain()
  }

  /// One thread at a time sends what waits. Then the source is paused or resumed, as need be.
  private func drain() {
    lock.lock()
    guard !exchange(&isDraining, with: true) else { return settleAndUnlock() }
    while !isStarting, !waiting.isEmpty, subscribers.contains(where: { !$0.hasEnded }) {
      hasRunTakenValue = true
      do {
        let value = waiting.removeFirst()
        lock.unlock()
        subject.send(typed: value)
      }
      lock.lock()
    }
    isDraining = false
    let isFinished = isClosed && !isStarting && waiting.isEmpty
    settleAndUnlock()
    if isFinished { subject.finish(nil) }
  }

  private func settleAndUnlock() {
    let hasRoomAgain = waiting.reopenIfRoom()
    let blocked = isClosed ? [] : blockedValves()
    let mustWake =
      (isPausingSource || !blocked.isEmpty) && sourceValve.closeOnBehalf(of: blocked)
    isPausingSource = !blocked.isEmpty
    lock.unlock()
    if hasRoomAgain { waiting.valve.wake() }
    if mustWake { sourceValve.wake() }
  }

  /// What the source has to wait for. A subscriber that may be waiting for another branch of the
  /// pipeline counts only when they all do.
  private func blockedValves() -> [Valve] {
    if waiting.valve.isClosed { return [waiting.valve] }
    guard subscribers.contains(where: \.isPaused) else { return [] }
    let valves = subscribers.compactMap(\.valve)
    if let behind = valves.first(where: { $0.blocker(for: .consumer) != nil }) { return [behind] }
    return subscribers.allSatisfy(\.isPaused) ? valves : []
  }
}
