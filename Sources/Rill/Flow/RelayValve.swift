/// A valve that passes a pause on only when its operator says so.
///
/// A source with several subscribers has one, and so has a signal that steers its operator. The
/// valve closes on behalf of some subscribers, and opens as soon as what blocks one of them does.
final class RelayValve: Valve, @unchecked Sendable {  // Safe: `lock` guards the mutable fields.
  private typealias Waits = [ObjectIdentifier: Waiter]

  /// One for all relays, so that two which close at once cannot each wait for the other unseen.
  private static let lock = Lock()

  /// By the valve at which each waits.
  private var waits: Waits = [:]
  /// Those on whose behalf it is closed.
  private var subscribers: [Valve] = []
  /// It is closed although some subscriber, which did not count, has room.
  private var hasBystanders = false
  private var valuesPassed = 0

  deinit { for waiter in waits.values { waiter.withdraw() } }

  // MARK: A source with several subscribers

  /// Whether a subscriber with this valve keeps the source going, whatever the others do.
  func isKeptOpen(by subscriber: Valve?) -> Bool {
    guard let subscriber else { return true }
    return subscriber !== self && !subscriber.isClosed && isKeptOpen(by: subscriber.downstream)
  }

  /// Whether this is closed, and a look at all the subscribers would only confirm that.
  func isConfirmed(by subscriber: Valve?) -> Bool {
    guard let blocker = subscriber?.blocker() else { return false }
    return Self.lock.withLock { !hasBystanders && waits[ObjectIdentifier(blocker)] != nil }
  }

  /// Closes if every subscriber that counts is paused, and opens otherwise.
  ///
  /// One that feeds this very source does not count. Nor does one that only steers, while another
  /// fills the queue that it would fill. If it returns true, the caller has to wake the valve.
  func follow(_ all: [Valve]) -> Bool {
    let paused = all.filter { $0.blocker() != nil }
    let filled = Set(paused.lazy.flatMap(\.chain).filter(\.isClosed).map(ObjectIdentifier.init))
    let others = all.filter { $0.blocker() == nil }
    let (feedback, rest) = (others.filter(isFed), others.filter { !isFed(by: $0) })
    guard rest.allSatisfy({ $0.chain.contains { filled.contains(ObjectIdentifier($0)) } }) else {
      return closeOnBehalf(of: [])
    }
    return closeOnBehalf(of: paused, hasFeedback: !feedback.isEmpty, hasBystanders: !others.isEmpty)
  }

  /// Closes until one of `paused` may have room, or opens if one has room already.
  ///
  /// If it returns true, the caller has to wake the valve.
  func closeOnBehalf(of paused: [Valve], hasFeedback: Bool = false, hasBystanders: Bool = false)
    -> Bool
  {
    guard isClosed || !paused.isEmpty else { return false }
    var old: (Waits, [Valve])
    Self.lock.lock()
    old = (exchange(&waits, with: [:]), exchange(&subscribers, with: []))
    var counted = paused.filter { !waitsForThis($0) }
    // What feedback produces may be what the others wait for, unless they only need time.
    if hasFeedback || counted.count < paused.count, counted.contains(where: Self.needsMoreThanTime)
    {
      counted = []
    }
    self.hasBystanders = hasBystanders || counted.count < paused.count
    let mustWake = !wait(for: counted) && stopClosing(for: .all)
    Self.lock.unlock()
    for waiter in old.0.values { waiter.withdraw() }
    old = ([:], [])
    return mustWake
  }

  // MARK: A signal that steers

  /// Passes on the pause below, if there is one.
  func heedDownstream() {
    guard let downstream, !isClosed, downstream.blocker(for: .full) != nil else { return }
    if Self.lock.withLock({ !wait(for: [downstream]) && stopClosing(for: .all) }) { wake() }
  }

  /// Counts a value that the sources above have caused. Once many have passed in one pause below,
  /// they are what fills the queue, and have to pause too.
  func countValue() {
    guard let downstream, let blocker = downstream.blocker(for: .full) else { return }
    let isFlooding = Self.lock.withLock {
      valuesPassed = watch(blocker, for: downstream) ? valuesPassed + 1 : 0
      return valuesPassed >= LoopLimit.rounds(before: blocker)
    }
    if isFlooding { heedDownstream() }
  }

  /// Opens, and runs the paused sources on this thread.
  func open() {
    let (old, mustWake) = Self.lock.withLock {
      valuesPassed = 0
      let old = (exchange(&waits, with: [:]), exchange(&subscribers, with: []))
      return (old, stopClosing(for: .all))
    }
    for waiter in old.0.values { waiter.withdraw() }
    if mustWake { wake() }
  }

  // MARK: Under the lock

  /// Returns false if there is nothing to wait for.
  private func wait(for paused: [Valve]) -> Bool {
    var reasons = Reasons()
    for subscriber in paused {
      guard let blocker = subscriber.blocker(), watch(blocker, for: subscriber) else {
        return false
      }
      reasons.formUnion(blocker.reasons)
    }
    guard !reasons.isEmpty else { return false }
    subscribers += paused
    close(for: reasons)
    _ = stopClosing(for: Reasons.all.subtracting(reasons))
    return true
  }

  /// Has this opened when `blocker` opens. Returns false if that is open already.
  private func watch(_ blocker: Valve, for subscriber: Valve) -> Bool {
    guard waits[ObjectIdentifier(blocker)] == nil else { return true }
    let waiter = Waiter(at: blocker) { [weak self] in subscriber.resumeAtHome { self?.open() } }
    guard waiter.enlist() else { return false }
    waits[ObjectIdentifier(blocker)] = waiter
    return true
  }

  private func isFed(by subscriber: Valve) -> Bool { subscriber.chain.contains { $0 === self } }

  /// Whether `subscriber` leads back here, directly or through relays that are closed.
  private func waitsForThis(_ subscriber: Valve) -> Bool {
    var (unvisited, visited) = ([subscriber], Set<ObjectIdentifier>())
    while let next = unvisited.popLast() {
      for case let relay as RelayValve in next.chain {
        if relay === self { return true }
        guard !relay.subscribers.isEmpty, visited.insert(ObjectIdentifier(relay)).inserted else {
          continue
        }
        unvisited += relay.subscribers
      }
    }
    return false
  }

  private static func needsMoreThanTime(_ subscriber: Valve) -> Bool {
    subscriber.blocker(for: [.consumer, .timeSlice]) == nil
  }
}
