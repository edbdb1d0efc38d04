/// Takes edits through the graph, one at a time, and sends the events of what is watched.
///
/// An edit that reaches a derivation with a wave under way waits in that wave. Edits that reach
/// different ones have waves of their own, and so do not hold each other up.
///
/// Safe to share: the graph's lock guards it, but `reached` and `time` belong to its gate's owner.
final class Wave: @unchecked Sendable {
  /// New versions of cells, which subscribers get as one event.
  typealias Changes = [(cell: Cell, version: Version)]

  /// Derivations that can never change again, and whose last events may be in this wave.
  var frozen: [Derivation] = []

  /// Slows writers that are faster than the handlers, and lets them take over.
  private let gate = Gate()
  private let waiting = RingBuffer<(time: Int64, changes: Changes)>()
  /// How many threads are sending an edit. More than one only when waves have been united.
  @exclusivity(unchecked) private var senders = 0
  /// Edits whose turn at a gate came while a thread was sending.
  @exclusivity(unchecked) private var missedTurns = 0
  /// Changes when the wave is over, which releases all its derivations at once.
  @exclusivity(unchecked) fileprivate var ticket: Int64 = 1
  @exclusivity(unchecked) fileprivate var unitedWith: Wave?
  /// Other threads may know of it, so it is not used again.
  @exclusivity(unchecked) private var hasHadCompany = false

  /// What the edit at hand reaches, with one retain on each, and when it was made.
  private let reached = RingBuffer<Unmanaged<Derivation>>()
  @exclusivity(unchecked) private var time: Int64 = 0
  /// What its writer has to do: send it, or take a turn at the wave in which it waits.
  @exclusivity(unchecked) private var isItsOwn = false
  @exclusivity(unchecked) private var place: (wave: Wave, turn: Gate.Turn?)?
  /// What has to be let go of outside the lock.
  @exclusivity(unchecked) private var garbage: [AnyObject] = []

  // MARK: Writing, under the graph's lock

  /// Marks what depends on `cell`, and calls `change`, which makes its new version.
  ///
  /// `change` is told whether the edit has to wait. The result has to be `run`.
  @inline(__always) static func write(
    _ cell: Cell, isBatched: Bool, on thread: GraphThread, change: (_ mustWait: Bool) -> Void
  ) -> Wave {
    let (graph, wave) = (Graph.shared, thread.spareWave.take() ?? Wave())
    wave.time = graph.tick()
    graph.collectDependents(of: cell, walk: wave.time, into: wave.reached)
    graph.readers.allSatisfy { reader in
      reader.keep(cell, ifReachedBy: wave.time)
      return true
    }
    let (isWatched, ahead) = wave.survey()
    let mustWait = ahead != nil || isBatched && isWatched
    change(mustWait)
    wave.forEachReached { node in
      (node.settledNewest, node.writtenAt) = (.stale, wave.time)
      if mustWait { node.hasWaitingEdit = true } else { node.settledDelivered = .stale }
    }
    if !isBatched { wave.begin(isWatched: isWatched, behind: ahead) { [(cell, cell.newest)] } }
    return wave
  }

  /// Begins the edit of a batch, whose writes have been made. The result has to be `run`.
  static func release(_ changes: Changes, on thread: GraphThread) -> Wave {
    let wave = thread.spareWave.take() ?? Wave()
    wave.time = Graph.shared.tick()
    let (isWatched, ahead) = wave.reach(changes)
    if ahead == nil { wave.apply(changes) }
    wave.begin(isWatched: isWatched, behind: ahead) { changes }
    return wave
  }

  @inline(__always)
  private func begin(isWatched: Bool, behind ahead: Wave?, changes: () -> Changes) {
    if let ahead {
      claim(for: ahead)
      ahead.waiting.append((time, changes()))
      place = (ahead, ahead.gate.commit { ahead.sendNext })
    } else if isWatched {
      claim(for: self)
      (senders, isItsOwn) = (1, gate.tryEnter())
    } else {
      catchUp()
    }
  }

  private func reach(_ changes: Changes) -> (isWatched: Bool, ahead: Wave?) {
    let walk = Graph.shared.tick()
    for change in changes {
      Graph.shared.collectDependents(of: change.cell, walk: walk, into: reached)
    }
    return survey()
  }

  /// Finds the waves that are under way in what has been reached, and makes them one.
  private func survey() -> (isWatched: Bool, ahead: Wave?) {
    var (isWatched, ahead): (Bool, Wave?) = (false, nil)
    forEachReached { node in
      if node.isWatched { isWatched = true }
      guard node.isClaimed, let other = node.activeWave else { return }
      other.hasHadCompany = true
      if let ahead { ahead.absorb(other) } else { ahead = other }
    }
    return (isWatched, ahead)
  }

  private func absorb(_ other: Wave) {
    guard other !== self else { return }
    let edits = waiting.takeAll().elements + other.waiting.takeAll().elements
    for edit in edits.sorted(by: { $0.time < $1.time }) { waiting.append(edit) }
    senders += other.senders
    missedTurns += other.missedTurns
    frozen += exchange(&other.frozen, with: [])
    other.unitedWith = self
  }

  private func claim(for wave: Wave) {
    forEachReached { node in
      guard node.isWatched else { return }
      if node.wave.map(ObjectIdentifier.init) != ObjectIdentifier(wave),
        let old = exchange(&node.wave, with: wave)
      {
        garbage.append(old)
      }
      node.ticket = wave.ticket
    }
  }

  /// Makes the delivered view take an edit that has waited.
  private func apply(_ changes: Changes) {
    for (cell, version) in changes {
      if let old = cell.deliver(version) { garbage.append(old) }
    }
    forEachReached { node in node.settledDelivered = .stale }
  }

  /// Lets go of what the delivered view kept for edits that are now over.
  private func catchUp() {
    forEachReached { node in
      guard node.hasWaitingEdit && node.writtenAt <= time else { return }
      node.hasWaitingEdit = false
      if node.settledDelivered.isStale {
        garbage.append(node.retire(exchange(&node.delivered, with: node.newest)))
      }
    }
  }

  @inline(__always) private func forEachReached(_ body: (Derivation) -> Void) {
    for index in 0..<reached.count { reached[index].lend { body($0) } }
  }

  fileprivate var isUnderWay: Bool { senders > 0 || !waiting.isEmpty }

  fileprivate var leader: Wave {
    var leader = self
    while let next = leader.unitedWith { leader = next }
    return leader
  }

  // MARK: Sending, with no lock held

  /// Does what the writer has to do.
  func run(on thread: GraphThread) {
    if exchange(&isItsOwn, with: false) {
      let isAlone = send(on: thread)
      gate.leave()
      guard isAlone else { return }
    } else {
      forgetEdit()
      if let (wave, turn) = place.take() { wave.gate.take(turn, wave.sendNext) }
    }
    thread.spareWave = self
  }

  /// One turn at the gate: sends the edit that has waited longest, unless a thread is sending.
  private func sendNext() {
    let changes = Graph.shared.lock.withLock(takeNext)
    guard changes != nil else { return forgetEdit() }
    withExtendedLifetime(consume changes) {}
    let thread = GraphThread.current
    thread.outsideEvaluation { _ = send(on: thread) }
  }

  /// Call under the graph's lock.
  private func takeNext() -> Changes? {
    while leader.senders == 0 {
      // An edit may reach more than when it was made, and so find another wave with earlier edits.
      let first = leader.waiting[0]
      if let other = reach(first.changes).ahead { leader.absorb(other) }
      guard leader.senders == 0 && leader.waiting[0].time == first.time else {
        while !reached.isEmpty { garbage.append(reached.removeLast().takeRetainedValue()) }
        continue
      }
      (time, leader.senders) = (first.time, 1)
      claim(for: leader)
      apply(first.changes)
      return leader.waiting.removeFirst().changes
    }
    leader.missedTurns += 1
    return nil
  }

  /// Sends the edit at hand. Returns whether no other thread knows of this wave.
  private func send(on thread: GraphThread) -> Bool {
    Graph.shared.lock.lock()
    forEachReached { node in
      // One that has been watched only since the edit was made has it in its first value.
      guard node.isWatched && node.isClaimed && !node.isDiscarded else { return }
      send(node, on: thread)
      Graph.shared.lock.lock()
    }
    catchUp()
    let leader = leader
    var (turns, frozen): (Int, [Derivation]) = (0, [])
    leader.senders -= 1
    if leader.senders == 0 {
      swap(&turns, &leader.missedTurns)
      if leader.waiting.isEmpty {
        leader.ticket &+= 1
        swap(&frozen, &leader.frozen)
      }
    }
    let isAlone = !hasHadCompany
    Graph.shared.lock.unlock()
    forgetEdit()
    for node in frozen { node.abandonSubscribers() }
    for _ in 0..<turns { leader.gate.run(leader.sendNext) }
    return isAlone
  }

  /// Call under the graph's lock, which it lets go of.
  @inline(__always) private func send(_ node: Derivation, on thread: GraphThread) {
    var (outdated, tag) = ([Reading]?.none, EditTag?.none)
    // Safe: once it is made, a node keeps it.
    let broadcaster = node.broadcaster.map(Unmanaged.passUnretained)
    let version = Evaluation.resolveAndUnlock(node, in: .delivered, on: thread) { version in
      if node.isObserved { outdated = node.takeReadings(outdatedBy: version, at: time) }
      if let whole = node.whole { tag = whole.deliveredTag }
      if node.isConstant { leader.frozen.append(node) }
    }
    if let outdated { for reading in outdated { reading.notify() } }
    broadcaster?.lend {
      $0.send(typed: PropertyEvent(version: version, time: time, tag: tag))
    }
  }

  private func forgetEdit() {
    while !reached.isEmpty { reached.removeLast().release() }
    reached.removeAll()
    if !garbage.isEmpty { garbage = [] }
  }
}

extension Derivation {
  @inline(__always) fileprivate var isClaimed: Bool {
    wave != nil && borrow(wave!) { $0.ticket } == ticket
  }

  /// The wave that has the right to send this one's events, if any is under way.
  var activeWave: Wave? {
    guard let wave, wave.ticket == ticket else { return nil }
    guard wave.unitedWith != nil else { return wave }
    return wave.leader.isUnderWay ? wave.leader : nil
  }

  fileprivate func takeReadings(outdatedBy version: Version, at time: Int64) -> [Reading] {
    let isOutdated = { (reading: Reading) in reading.time < time && reading.stamp != version.stamp }
    defer { readings.removeAll(where: isOutdated) }
    return readings.filter(isOutdated)
  }
}
