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
  /// At the queues further down, if one that closes for a partner is a reason to open.
  private var lookouts: Waits = [:]
  /// Those on whose behalf it is closed.
  private var subscribers: [Valve] = []
  /// It is closed although some subscriber, which did not count, has room.
  private var hasBystanders = false
  private var valuesPassed = 0

  deinit { for waiter in takeWaiters().waiters { waiter.withdraw() } }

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
  /// One that feeds this very source does not count. Nor does one that only steers, once another
  /// has sent many values into a queue that both lead to. If it returns true, the caller has to wake
  /// the valve.
  func follow(_ all: [Valve]) -> Bool {
    let paused = all.filter { $0.blocker() != nil }
    let filled = Set(paused.lazy.flatMap(\.chain).filter(\.isClosed).map(ObjectIdentifier.init))
    let others = all.filter { $0.blocker() == nil }
    let (feedback, rest) = (others.filter(isFed), others.filter { !isFed(by: $0) })
    guard rest.allSatisfy({ $0.chain.contains { filled.contains(ObjectIdentifier($0)) } }) else {
      return closeOnBehalf(of: [])
    }
    let full = rest.isEmpty || isClosed ? nil : paused.first { $0.blocker(for: .full) != nil }
    if let full, !countFlooding(full) { return false }
    return closeOnBehalf(of: paused, hasFeedback: !feedback.isEmpty, hasBystanders: !others.isEmpty)
  }

  /// Closes until one of `paused` may have room, or opens if one has room already.
  ///
  /// With `opensForPartner`, it also opens when one of them comes to wait in `zip`. If it returns
  /// true, the caller has to wake the valve.
  func closeOnBehalf(
    of paused: [Valve], opensForPartner: Bool = false, hasFeedback: Bool = false,
    hasBystanders: Bool = false
  ) -> Bool {
    guard isClosed || !paused.isEmpty else { return false }
    Self.lock.lock()
    let (old, before) = (takeWaiters(), reasons)
    var counted = paused.filter { !waitsForThis($0) }
    self.hasBystanders = hasBystanders || counted.count < paused.count
    // What feedback produces may be what the others wait for, unless they only need time.
    if hasFeedback || counted.count < paused.count {
      counted = counted.map(\.mindingOnlyWhatPasses)
    }
    let closes = (!opensForPartner || counted.allSatisfy(postLookouts)) && wait(for: counted)
    let mustWake = closes ? reasons.subtracting(before).contains(.partner) : stopClosing(for: .all)
    Self.lock.unlock()
    for waiter in old.waiters { waiter.withdraw() }
    return withExtendedLifetime(old) { mustWake }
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
    if let downstream, countFlooding(downstream) { heedDownstream() }
  }

  /// Opens, and runs the paused sources on this thread.
  func open() {
    let (old, mustWake) = Self.lock.withLock {
      valuesPassed = 0
      return (takeWaiters(), stopClosing(for: .all))
    }
    for waiter in old.waiters { waiter.withdraw() }
    if mustWake { wake() }
  }

  /// Counts a value, and returns whether many have passed in the present pause of `subscriber`.
  private func countFlooding(_ subscriber: Valve) -> Bool {
    guard let blocker = subscriber.blocker(for: .full) else { return false }
    return Self.lock.withLock {
      valuesPassed = watch(blocker, for: subscriber) ? valuesPassed + 1 : 0
      return valuesPassed >= LoopLimit.rounds(before: blocker)
    }
  }

  // MARK: Under the lock

  /// The caller withdraws the waiters, and lets go of it all, after the lock.
  private func takeWaiters() -> (waiters: [Waiter], subscribers: [Valve]) {
    let waiters = Array(exchange(&waits, with: [:]).values) + exchange(&lookouts, with: [:]).values
    return (waiters, exchange(&subscribers, with: []))
  }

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
    post(.ordinary, at: blocker, for: subscriber, in: &waits)
  }

  /// Has this opened when `subscriber` comes to wait for a partner. Returns false if it does already.
  private func postLookouts(for subscriber: Valve) -> Bool {
    subscriber.chain.prefix { $0.role != .buffer }.allSatisfy { valve in
      valve.role != .queue || post(.lookout, at: valve, for: subscriber, in: &lookouts)
    }
  }

  private func post(
    _ kind: Waiter.Kind, at valve: Valve, for subscriber: Valve, in all: inout Waits
  )
    -> Bool
  {
    guard all[ObjectIdentifier(valve)] == nil else { return true }
    let waiter = Waiter(at: valve, kind) { [weak self] in subscriber.resumeAtHome { self?.open() } }
    guard waiter.enlist() else { return false }
    all[ObjectIdentifier(valve)] = waiter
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
}
