import Synchronization

/// How an operator that queues asks the sources above it to pause.
///
/// Valves form a chain that points downstream, and a source is paused while one on its chain is
/// closed. Pausing therefore costs the same however many sources there are.
@usableFromInline
class Valve: @unchecked Sendable {  // Safe: `lock` guards the mutable fields.
  /// Why a valve is closed.
  struct Reasons: OptionSet {
    let rawValue: UInt64

    /// There is room, but a synchronous source has to give its thread back.
    static var turn: Reasons { Reasons(rawValue: 1) }
    /// Senders have queued much at a gate.
    static var flood: Reasons { Reasons(rawValue: 2) }
    /// A queue is full. These bits hold the number of the pause.
    static var full: Reasons { Reasons(rawValue: ~3) }
    static var all: Reasons { Reasons(rawValue: ~0) }
  }

  /// Something that waits for a valve to open.
  class Waiter: ListNode {
    final let valve: Valve
    final let resume: () -> Void

    init(at valve: Valve, resume: @escaping () -> Void) {
      (self.valve, self.resume) = (valve, resume)
    }

    /// Returns false, and keeps nothing, if there is nothing to wait for.
    func enlist() -> Bool {
      valve.lock.withLock {
        guard valve.isClosed else { return false }
        valve.waiters.append(self)
        return true
      }
    }

    func withdraw() { valve.lock.withLock { _ = valve.waiters.remove(self) } }
  }

  /// How many values a queue holds before it closes its valve, unless `prefetch` says otherwise.
  static var defaultLimit: Int { 256 }

  private static let pauses = Atomic<UInt64>(0)

  final let downstream: Valve?
  /// Whether a valve on this chain can ever be full.
  final let leadsToQueue: Bool
  final let lock = Lock()
  private final var isWaking = false
  private final let closedFor = Atomic<UInt64>(0)
  private final var waiters = LinkedList<Waiter>()

  init(downstream: Valve?, leadsToQueue: Bool? = nil) {
    self.downstream = downstream
    self.leadsToQueue = leadsToQueue ?? downstream?.leadsToQueue ?? false
  }

  #if DEBUG
    deinit { StackGuard.check() }
  #endif

  // MARK: Looking down the chain

  /// This valve and those below it, heeded or not.
  final var chain: some Sequence<Valve> { sequence(first: self) { $0.downstream } }

  /// The quick test that comes before each value.
  final var isAnyClosed: Bool {
    // Safe: this valve holds the next.
    isClosed || downstream != nil && borrow(downstream!) { $0.isAnyClosed }
  }

  /// The valve that pauses a source above this one, for a full queue or one of `others`.
  @inline(__always) final func blocker(alsoFor others: Reasons = .all) -> Valve? {
    isAnyClosed ? fullValve ?? busyValve(for: others.subtracting(.full)) : nil
  }

  /// Of the full valves that a source above this one has to heed, the one that has been so longest.
  final var fullValve: Valve? { fullValve(despiteAllowances: false) }

  func fullValve(despiteAllowances: Bool) -> Valve? {
    guard let below = downstream?.fullValve(despiteAllowances: despiteAllowances) else {
      return isFull ? self : nil
    }
    return isFull && pause < below.pause ? self : below
  }

  func busyValve(for reasons: Reasons) -> Valve? {
    isClosed(for: reasons) ? self : downstream?.busyValve(for: reasons)
  }

  /// Called for each valve below a source that has begun to wait.
  func notice(_ hold: Hold, by route: Hold.Route) {}

  // MARK: Closing and opening

  /// How many values make it full.
  var limit: Int { Valve.defaultLimit }

  /// Tells one time of being full from every other. Later ones have higher numbers, and open is zero.
  final var pause: UInt64 { closedFor.load(ordering: .sequentiallyConsistent) >> 2 }

  final var isFull: Bool { isClosed(for: .full) }

  final var isClosed: Bool { isClosed(for: .all) }

  final func isClosed(for reasons: Reasons) -> Bool {
    closedFor.load(ordering: .sequentiallyConsistent) & reasons.rawValue != 0
  }

  /// Runs no other code, so it may be called under a lock.
  final func close(for reason: Reasons) {
    guard !isClosed(for: reason) else { return }
    let bits = reason == .full ? Self.pauses.add(4, ordering: .relaxed).newValue : reason.rawValue
    closedFor.bitwiseOr(bits, ordering: .sequentiallyConsistent)
  }

  /// Runs no other code either. If it returns true, the caller has to `wake()` the valve later.
  final func open(for reasons: Reasons) -> Bool {
    guard isClosed(for: reasons) else { return false }
    closedFor.bitwiseAnd(~reasons.rawValue, ordering: .sequentiallyConsistent)
    return true
  }

  /// Resumes the waiters in turn, for as long as the valve stays open.
  func wake() {
    StackGuard.checkInAnyBuild()
    // One loop at a time: sources that wake each other would otherwise nest without limit.
    var waiter = lock.withLock { isWaking ? nil : nextWaiter() }
    while let current = waiter {
      Cause.stranger.run(current.resume)
      waiter = lock.withLock { nextWaiter() }
      withExtendedLifetime(current) {}
    }
  }

  private final func nextWaiter() -> Waiter? {
    let waiter = isClosed ? nil : waiters.popFirst()
    isWaking = waiter != nil
    return waiter
  }
}

/// Keeps every pause below from the sources above.
final class Shield: Valve, @unchecked Sendable {  // Safe: it adds no state.
  init(downstream: Valve?) { super.init(downstream: downstream, leadsToQueue: false) }

  override func fullValve(despiteAllowances: Bool) -> Valve? { nil }

  override func busyValve(for reasons: Reasons) -> Valve? { nil }
}
