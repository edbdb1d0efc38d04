import Synchronization

/// The valve of a source with several subscribers: of a subject, a share, or groups.
///
/// It closes when all its subscribers are full, or when too many values wait behind it in all.
final class Fanout: Valve, @unchecked Sendable {  // Safe: see the variables.
  /// What the source does while nobody is subscribed.
  enum Idle {
    case goesOn, waits
    /// It stays as it is, but for no more than `backlogLimit` values, so that an endless one stops.
    case lingers
    /// It goes on while the subscriber of the groups themselves, whose valve is `downstream`, has room.
    case followsOuter
  }

  /// A subscriber that may have to wait.
  final class Member: ListNode {
    let valve: Valve

    fileprivate init(_ valve: Valve) { self.valve = valve }
  }

  private struct Noticed {
    weak var hold: Hold?
    let route: Hold.Route
  }

  /// How many values may wait behind it in all.
  static var backlogLimit: Int { 65_536 }
  /// The backlog is added up once in so many values, or less often if that takes many steps.
  private static var surveyInterval: Int { 1024 }

  /// Whether a subscriber that waits for a partner may be waiting for a group that is yet to come.
  private let handsOutGroups: Bool
  /// Whether a value goes to one group, and not to every subscriber.
  private let dealsOut: Bool
  /// What `prefetch` has set for the queue of each subscriber, or else zero.
  let nextQueueLimit = Atomic<Int>(0)
  // These belong to the source.
  @exclusivity(unchecked) private var valuesUntilLook = 0
  @exclusivity(unchecked) private var valuesUntilSurvey = Fanout.surveyInterval

  // `lock` guards the rest.
  private var idle: Idle
  private var nameFromAbove: String?
  /// One that has had room comes first, so that finding one with room is mostly one step.
  private var members = LinkedList<Member>()
  /// How many subscribers there are, how many have no valve and so always have room, and how many a queue.
  private var count = (all: 0, unpausable: 0, queueing: 0)
  /// Those of subscribers that have had their ending, and have yet to handle the values before it.
  private var finishingQueues: [ObjectIdentifier: QueueValve] = [:]
  /// Others may keep a queue over `nextQueueLimit`, so the source gets one value in after each wait.
  private var isOwedValue = false
  private var valuesWhileIdle = 0
  /// A group has gained a subscriber, which may be the outer reader itself, in a loop of its own.
  private var hasJoiner = false
  /// Subscribers that have yet to hear of `holds`.
  private var newcomers: [Valve] = []
  private var holds: [ObjectIdentifier: Noticed] = [:]
  private var waits: [ObjectIdentifier: Waiter] = [:]
  /// If the backlog has closed it, how many values have to go before another look is worth it.
  private var excess: Int?
  /// Meanwhile, how many subscribers lead to each queue. Its values stop counting with the last.
  private var queueUsers: [ObjectIdentifier: Int] = [:]
  /// The last survey found that a full subscriber may be waiting for the source.
  private var mindsOnlyBacklog = false
  private var assessment = (isRunning: false, isDue: false, needsSurvey: false)

  init(downstream: Valve?, idle: Idle, handsOutGroups: Bool = false) {
    (self.idle, self.handsOutGroups, dealsOut) = (idle, handsOutGroups, idle == .followsOuter)
    super.init(downstream: downstream, leadsToQueue: true)
  }

  deinit { for waiter in waits.values { waiter.withdraw() } }

  override func fullValve(despiteAllowances: Bool) -> Valve? { isFull ? self : nil }

  /// The valves of its subscribers, and of the outer one apart.
  var paths: (members: [Valve], outer: Valve?) {
    lock.withLock {
      finishingQueues = finishingQueues.filter { $0.value.depth > 0 }
      let all = members.all.map(\.valve) + finishingQueues.values.map { $0 }
      return (all, idle == .followsOuter ? downstream : nil)
    }
  }

  /// For `PipelineReport`: that of the nearest `named` above, which its subscribers' queues get too.
  var name: String? { lock.withLock { nameFromAbove } }

  func takeName(_ name: String) {
    let isFirst = lock.withLock {
      defer { nameFromAbove = nameFromAbove ?? name }
      return nameFromAbove == nil
    }
    if isFirst { for member in paths.members { member.nameQueues(name) } }
  }

  // MARK: Subscribers

  // These run no other code, so they may be called under a lock. `assessIfDue()` has to follow.

  /// Returns what `remove` has to be given.
  func add(_ valve: Valve?) -> Member? {
    let member = valve.map(Member.init)
    lock.withLock {
      hasJoiner = handsOutGroups
      (count.all, valuesWhileIdle) = (count.all + 1, 0)
      if let member { members.append(member) } else { count.unpausable += 1 }
      if valve?.leadsToQueue == true { count.queueing += 1 }
      if isClosed && excess == nil {
        let blocker = valve?.blocker().map(ObjectIdentifier.init)
        assessment.isDue = assessment.isDue || blocker.flatMap { waits[$0] } == nil
      }
      assessment.isDue = assessment.isDue || assessment.isRunning
      if let valve, !holds.isEmpty { newcomers.append(valve) }
    }
    if isAnythingObserved, let name { valve?.nameQueues(name) }
    return member
  }

  func remove(_ member: Member?) {
    lock.withLock {
      count.all -= 1
      if let member { members.remove(member) } else { count.unpausable -= 1 }
      if member?.valve.leadsToQueue == true { count.queueing -= 1 }
      if excess != nil, let member {
        for queue in member.valve.queues {
          queueUsers[ObjectIdentifier(queue)]? -= 1
          if queueUsers[ObjectIdentifier(queue)] == 0 { excess? -= queue.depth }
        }
      }
      let isIdle = count.all == 0 && (isClosed || idle == .waits || idle == .followsOuter)
      assessment.isDue = assessment.isDue || isIdle || excess ?? 1 <= 0 || assessment.isRunning
    }
  }

  /// Goes on counting what waits behind `valve`, whose subscriber is about to get its ending.
  func keepCounting(_ valve: Valve?) {
    guard let valve else { return }
    for queue in valve.queues where queue.depth > 0 {
      lock.withLock { finishingQueues[ObjectIdentifier(queue)] = queue }
    }
  }

  var hasMembers: Bool { lock.withLock { count.all > 0 } }

  private var outerQueues: [QueueValve] { downstream?.chain.compactMap { $0 as? QueueValve } ?? [] }

  func outerDidEnd() { lock.withLock { (idle, assessment.isDue) = (.waits, true) } }

  override func notice(_ hold: Hold, by route: Hold.Route) {
    if handsOutGroups && !hold.isForRoom { for queue in outerQueues { queue.noteSplitter(self) } }
    guard hold.isForRoom || isClosed else { return }
    // A subscriber's ending need not be the source's, so it cannot count on coming at once.
    let (id, route) = (
      ObjectIdentifier(hold), Hold.Route(isSynchronous: false, isClear: route.isClear)
    )
    let valves = lock.withLock {
      holds[id] = Noticed(hold: hold, route: route)
      return members.all.map(\.valve)
    }
    hold.onResumption { [weak self] in self?.lock.withLock { self?.holds[id] = nil } }
    for valve in valves { hold.spread(from: valve, by: route) }
  }

  // MARK: Deciding

  /// Call after each value, and say whether a subscriber is known to have room.
  @inline(__always) func noteValue(foundRoom hasRoom: Bool) {
    valuesUntilSurvey &-= 1
    valuesUntilLook &-= 1
    let mayBeFull = !hasRoom || nextQueueLimit.load(ordering: .relaxed) != 0
    if valuesUntilSurvey <= 0 || mayBeFull && valuesUntilLook <= 0 { assessAfterValue() }
  }

  private func assessAfterValue() {
    guard !isClosed else { return }
    lock.withLock {
      isOwedValue = false
      valuesWhileIdle = count.all == 0 ? valuesWhileIdle &+ 1 : 0
      // A pause costs a step for each subscriber, and a group's value has paid for only one.
      if dealsOut { valuesUntilLook = count.all / 8 }
      if valuesUntilSurvey <= 0 {
        valuesUntilSurvey = max(
          Self.surveyInterval, count.all + finishingQueues.count)
        assessment.needsSurvey =
          count.queueing + finishingQueues.count > 0 || downstream?.leadsToQueue == true
      }
      assessment.isDue = assessment.isDue || assessment.needsSurvey || !mindsOnlyBacklog
    }
    assessIfDue()
  }

  func assess() {
    lock.withLock { assessment.isDue = true }
    assessIfDue()
  }

  /// Closes or opens. One thread at a time decides, and the others leave their news to it.
  func assessIfDue() {
    guard lock.withLock({ assessment.isDue || !newcomers.isEmpty || hasJoiner }) else { return }
    tellNewcomers()
    var (isMine, mustWake) = (false, false)
    while let needsSurvey = lock.withLock({ () -> Bool? in
      guard isMine || !assessment.isRunning else { return nil }
      let state = assessment
      (isMine, assessment) = (state.isDue, (state.isDue, false, state.needsSurvey && !state.isDue))
      return state.isDue ? state.needsSurvey : nil
    }) {
      mustWake = decide(surveying: needsSurvey) || mustWake
    }
    if mustWake { Aftermath.resume(wake) }
    if lock.withLock({ exchange(&hasJoiner, with: false) }) {
      for queue in outerQueues { queue.wakeIfOwed() }
    }
  }

  private func tellNewcomers() {
    let (valves, noticed) = lock.withLock {
      (exchange(&newcomers, with: []), holds)
    }
    for valve in valves {
      for noticed in noticed.values { noticed.hold?.spread(from: valve, by: noticed.route) }
    }
  }

  /// Returns true if the valve has to be woken.
  private func decide(surveying: Bool) -> Bool {
    let blockers = blockersOfAll()
    guard surveying || isClosed || blockers != nil else { return false }
    let survey = Survey(behind: self)
    let outer = lock.withLock { idle == .followsOuter }
    let awaitsGroup = handsOutGroups && outer && downstream?.isAnyClosed != true
    let mayWaitForSource = survey.hasFeedback || survey.waitsForPartner && awaitsGroup
    let full = mayWaitForSource ? nil : blockers
    let surplus = survey.backlog - Self.backlogLimit
    var waiters: [Waiter] = []
    if let full {
      waiters = full.map(waiter)
    } else if surplus >= 0 {
      waiters = survey.queues.values.map { watch($0, toDrop: surplus + Self.surveyInterval) }
    }
    let closes = full != nil || surplus >= 0
    if closes {
      // Values that come to wait for a partner no longer count.
      waiters += survey.openLanes.values.map {
        QueueValve.Watch($0, untilDepartures: .max) { [weak self] in self?.assess() }
      }
    }
    let reason: Reasons =
      surplus < 0 && full?.contains { $0.isClosed && !$0.isFull } == true ? .turn : .full
    let old = lock.withLock {
      mindsOnlyBacklog = blockers != nil && mayWaitForSource
      excess = closes && full == nil ? surplus + Self.surveyInterval : nil
      queueUsers = excess == nil ? [:] : survey.users
      if closes { close(for: reason) }
      let new = Dictionary(waiters.map { (ObjectIdentifier($0.valve), $0) }) { first, _ in first }
      return exchange(&waits, with: new)
    }
    for waiter in old.values { waiter.withdraw() }
    let mustWake = open(for: closes ? Reasons.all.subtracting(reason) : .all)
    if !lock.withLock({ waits }).values.allSatisfy({ $0.enlist() }) {
      lock.withLock { assessment.isDue = true }
    }
    return mustWake
  }

  private func waiter(at blocker: Valve) -> Waiter {
    let limit = nextQueueLimit.load(ordering: .relaxed)
    guard limit != 0, let queue = blocker as? QueueValve, queue.waitsFor != .partner,
      queue.isFull || !queue.isClosed
    else {
      return Waiter(at: blocker) { [weak self] in self?.assess() }
    }
    return QueueValve.Watch(queue, limit: min(limit, queue.limit)) { [weak self] in
      self?.lock.withLock { self?.isOwedValue = true }
      self?.assess()
    }
  }

  private func watch(_ queue: QueueValve, toDrop wanted: Int) -> Waiter {
    let depth = queue.depth
    let dropped = min(depth, wanted)
    return QueueValve.Watch(queue, untilDepartures: queue.arrivals - Int64(depth - dropped)) {
      [weak self] in
      guard let self else { return }
      lock.withLock {
        excess = excess.map { $0 - dropped }
        assessment.isDue = assessment.isDue || excess ?? 0 <= 0
      }
      assessIfDue()
    }
  }

  /// What each subscriber waits for. Nil if one has room.
  private func blockersOfAll() -> [Valve]? {
    lock.withLock {
      guard count.unpausable == 0 else { return nil }
      guard let first = members.first else {
        return switch idle {
        case .goesOn: nil
        case .waits: []
        case .lingers: isClosed || valuesWhileIdle >= Self.backlogLimit ? [] : nil
        case .followsOuter: downstream?.fullValve.map { [$0] }
        }
      }
      // Each new group would otherwise bring a new allowance, and the source would never stop.
      let isOuterFull = idle == .followsOuter && downstream?.fullValve != nil
      var blockers: [Valve] = []
      repeat {
        let member = members.first!
        let full = isOuterFull ? member.valve.fullValve(despiteAllowances: true) : nil
        guard let blocker = blocker(of: member.valve) ?? full else { return nil }
        blockers.append(blocker)
        members.remove(member)
        members.append(member)
      } while members.first !== first
      return blockers
    }
  }

  private func blocker(of member: Valve) -> Valve? {
    let limit = nextQueueLimit.load(ordering: .relaxed)
    guard limit != 0, let queue = member.nextQueue(toLimitTo: limit), queue.waitsFor != .partner
    else {
      return member.blocker()
    }
    return queue.downstream?.blocker() ?? (queue.depth >= limit && !isOwedValue ? queue : nil)
  }
}
