import Synchronization

/// How an operator that queues asks the sources above it to pause.
///
/// Valves form a chain that points downstream, and a source is paused while one on its chain is
/// closed. Pausing therefore costs the same however many sources there are. The chain is also how a
/// source learns about its surroundings: where to go on, and whose tasks it starts.
@usableFromInline
class Valve: @unchecked Sendable {  // Safe: `waitersLock` guards the mutable fields.
  /// Why a valve is closed.
  struct Reasons: OptionSet {
    let rawValue: UInt8

    /// A consumer is behind, and will catch up whatever the source does.
    static var consumer: Reasons { Reasons(rawValue: 1) }
    /// Values wait for an inner signal, a task or room below, which may itself wait for the source.
    static var work: Reasons { Reasons(rawValue: 2) }
    /// Values wait for those of another input.
    static var partner: Reasons { Reasons(rawValue: 4) }
    /// There is room, but the source has had the thread for long enough.
    static var timeSlice: Reasons { Reasons(rawValue: 8) }

    /// Those that pass whatever the source does.
    static var passing: Reasons { [.consumer, .timeSlice] }
    static var full: Reasons { Reasons(rawValue: 7) }
    static var all: Reasons { Reasons(rawValue: 15) }
  }

  /// What the operator that a valve belongs to does.
  enum Role {
    case other
    /// It holds values, up to `limit`.
    case queue
    /// It drops what does not fit, and so never pauses its source.
    case buffer
    /// What it sends depends on when the source ends.
    case awaitsEnding
    /// It is an input that only steers its operator, so what it listens to is its own affair.
    case steers
  }

  /// What sources tell the operators below them.
  enum Mark: UInt8 {
    /// It listens for events that come whether it is subscribed to or not.
    case listens = 1
    /// It was ended by a value of a subject, which goes on sending.
    case wasCutOff = 2
    case startsTasks = 4
    /// Nothing can pause it, and its backlog forms out of sight unless its thread is kept free.
    case mustNotBlock = 8
  }

  /// Something that waits at a valve.
  final class Waiter: ListNode {
    enum Kind {
      /// It waits for the valve to open.
      case ordinary
      /// The same, but it has waited at another valve, and not had its turn.
      case passedOver
      /// It waits for the valve to close for a partner.
      case lookout
    }

    let valve: Valve
    let resume: () -> Void
    private let kind: Kind

    init(at valve: Valve, _ kind: Kind = .ordinary, resume: @escaping () -> Void) {
      (self.valve, self.kind, self.resume) = (valve, kind, resume)
    }

    /// Returns false, and keeps nothing, if there is nothing to wait for.
    func enlist() -> Bool {
      valve.waitersLock.withLock {
        guard kind == .lookout ? !valve.reasons.contains(.partner) : valve.isClosed else {
          return false
        }
        if !valve.isAbandoned { withList { $0.append(self) } }
        return true
      }
    }

    func withdraw() { valve.waitersLock.withLock { withList { $0.remove(self) } } }

    private func withList(_ change: (inout LinkedList<Waiter>) -> Void) {
      switch kind {
      case .ordinary: change(&valve.waiters)
      case .passedOver: change(&valve.passedOver)
      case .lookout: change(&valve.lookouts)
      }
    }
  }

  /// How many values a queue holds before it closes its valve, unless `prefetch` says otherwise.
  static var defaultLimit: Int { 256 }

  final let downstream: Valve?
  /// The reasons for which a closed valve further down pauses the sources above this one.
  final let heeds: Reasons
  final let role: Role
  /// Runs a paused source where it should go on. Only `subscribe(on:)` has one.
  final let home: ((@escaping () -> Void) -> Void)?
  private final let ownTaskContext: TaskContext?

  private final let closedFor = Atomic<UInt8>(0)
  private final let marks = Atomic<UInt8>(0)
  private final let storedLimit = Atomic<Int>(Valve.defaultLimit)
  private final let waitersLock = Lock()
  private final var passedOver = LinkedList<Waiter>()
  private final var waiters = LinkedList<Waiter>()
  private final var lookouts = LinkedList<Waiter>()
  private final var isWaking = false
  private final var isAbandoned = false

  init(
    downstream: Valve?, heeding heeds: Reasons = .all, role: Role = .other,
    taskContext: TaskContext? = nil, home: ((@escaping () -> Void) -> Void)? = nil
  ) {
    self.downstream = downstream
    self.heeds = heeds
    self.role = role
    self.home = home
    ownTaskContext = taskContext
  }

  #if DEBUG
    deinit { StackGuard.check() }
  #endif

  // MARK: Looking down the chain

  /// This valve and those below it, heeded or not.
  final var chain: some Sequence<Valve> { sequence(first: self) { $0.downstream } }

  /// The first valve that pauses a source above this one, for one of `reasons`.
  final func blocker(for reasons: Reasons = .all) -> Valve? {
    if closedFor.load(ordering: .sequentiallyConsistent) & reasons.rawValue != 0 { return self }
    guard downstream != nil else { return nil }
    // Safe: this valve holds the next.
    return borrow(downstream!) {
      $0.blocker(for: Reasons(rawValue: reasons.rawValue & heeds.rawValue))
    }
  }

  /// This valve for a source that minds only the pauses that pass whatever it does.
  final var mindingOnlyWhatPasses: Valve { Valve(downstream: self, heeding: .passing) }

  /// The context for the tasks that sources above this valve start, if an operator has set one.
  final var taskContext: TaskContext? { ownTaskContext ?? downstream?.taskContext }

  /// Runs a paused source: on the scheduler of `subscribe(on:)` if there is one, and else here.
  final func resumeAtHome(_ source: @escaping () -> Void) {
    if let home = chain.first(where: { $0.home != nil })?.home { home(source) } else { source() }
  }

  /// Sets the limit of the first queue that can pause a source above this valve.
  final func limitNextQueue(to count: Int) {
    if role == .queue {
      limit = count
    } else if role != .buffer {
      downstream?.limitNextQueue(to: count)
    }
  }

  /// Marks this valve and all below it.
  final func mark(_ mark: Mark) {
    guard !isMarked(mark) else { return }
    marks.bitwiseOr(mark.rawValue, ordering: .relaxed)
    if role != .steers || mark != .listens { downstream?.mark(mark) }
  }

  final func isMarked(_ mark: Mark) -> Bool { marks.load(ordering: .relaxed) & mark.rawValue != 0 }

  // MARK: Closing and opening

  final var limit: Int {
    get { storedLimit.load(ordering: .relaxed) }
    set { storedLimit.store(newValue, ordering: .relaxed) }
  }

  final var reasons: Reasons {
    Reasons(rawValue: closedFor.load(ordering: .sequentiallyConsistent))
  }

  final var isClosed: Bool { reasons.rawValue != 0 }

  /// Runs no other code, so it may be called under a lock.
  final func close(for reasons: Reasons) {
    guard self.reasons.rawValue & reasons.rawValue != reasons.rawValue else { return }
    closedFor.bitwiseOr(reasons.rawValue, ordering: .sequentiallyConsistent)
  }

  /// Runs no other code either. If it returns true, the caller has to `wake()` the valve later.
  final func stopClosing(for reasons: Reasons) -> Bool {
    guard self.reasons.rawValue & reasons.rawValue != 0 else { return false }
    closedFor.bitwiseAnd(~reasons.rawValue, ordering: .sequentiallyConsistent)
    return true
  }

  /// Runs the paused sources in turn, on this thread, for as long as the valve stays open.
  /// If it is closed for a partner, this tells the lookouts instead.
  ///
  /// Whoever made room did not cause their work, so tasks get no task-locals from this thread.
  final func wake() { TaskContext.nobody.use(wakeAsSubscriber) }

  /// `wake()`, for a caller that is the subscriber of those sources.
  final func wakeAsSubscriber() {
    // One loop at a time: sources that wake each other would otherwise nest without limit.
    var waiter = waitersLock.withLock { isWaking ? nil : nextWaiter() }
    while let current = waiter {
      current.resume()
      waiter = waitersLock.withLock { nextWaiter() }
      withExtendedLifetime(current) {}
    }
  }

  /// Says that nothing can make room any more, so that the sources which wait here are freed.
  final func abandon() {
    let dropped = waitersLock.withLock {
      isAbandoned = true
      let all = passedOver.all + waiters.all
      while passedOver.popFirst() ?? waiters.popFirst() != nil {}
      return all
    }
    withExtendedLifetime(dropped) {}
  }

  private final func nextWaiter() -> Waiter? {
    let waiter =
      reasons.contains(.partner)
      ? lookouts.popFirst() : isClosed ? nil : passedOver.popFirst() ?? waiters.popFirst()
    isWaking = waiter != nil
    return waiter
  }
}
