/// What the writer of an edit has left to do, once it holds no lock.
struct Delivery {
  fileprivate let wave: Wave
  /// The turn that it has taken, if the edit waits in another's wave.
  fileprivate let turn: Gate.Turn?
  /// When the edit was made.
  let time: Int64

  func run(on thread: GraphThread) {
    thread.outsideClosure {
      if let turn { wave.gate.take(turn, wave.sendNext) } else { wave.sendOwn(on: thread) }
    }
  }

  /// Leaves the telling to a later edit that includes this one. It still has to be run.
  func silence() { wave.forgetCalls() }
}

/// Tells watchers of edits, one edit at a time, and each in the order in which they began to watch.
///
/// An edit that reaches a node with a wave under way waits in that wave. Edits that reach different
/// ones have waves of their own, and so do not hold each other up.
///
/// Safe to share: the graph's lock guards it, but the edit at hand belongs to its gate's owner.
final class Wave: @unchecked Sendable {
  /// Where an edit begins: at a cell with its new version, or at a derivation that has to be checked.
  struct Change {
    let node: Node
    let version: Version?
    /// The only one who has to check. To another, a result that is computed again would seem new.
    let watcher: Watcher?
    /// Has the edges by which earlier edits reach that watcher, until its node has edges of its own.
    private var snapshot: Snapshot?

    init(to node: Node) { (self.node, version, watcher) = (node, node.settledNewestIfCell, nil) }

    init(for watcher: Watcher, reachedThrough snapshot: Snapshot? = nil) {
      (node, version, self.watcher, self.snapshot) = (watcher.node, nil, watcher, snapshot)
    }
  }

  private struct Edit {
    let changes: [Change]
    /// Both views have its changes already.
    let isAnnouncement: Bool
    let time: Int64
    /// Edits wait in this order.
    let place: Int64
  }

  /// A watcher that has yet to hear, and for that of a cell, the version. Each has one retain.
  private struct Call: BitwiseCopyable {
    let order: Int64
    let watcher: Unmanaged<Watcher>
    let version: Unmanaged<Version>?
  }

  /// Nodes that can never change again, and whose last events may be in this wave.
  var frozen: [Node] = []

  /// Slows writers that are faster than the handlers, and lets them take over.
  fileprivate let gate = Gate()
  private let waiting = RingBuffer<Edit>()
  /// The nodes whose delivered view it has held back, and how many call for a clear-out.
  private var lagging: [Node] = []
  private var laggingLimit = 64
  /// How many threads are sending an edit. More than one only when waves have been united.
  private var senders = 0
  /// Edits whose turn at a gate came while a thread was sending.
  private var missedTurns = 0
  /// Changes when the wave is over, which releases all its nodes at once.
  fileprivate var ticket: Int64 = 1
  fileprivate var unitedWith: Wave?
  /// Other threads may know of it, so it is not used again.
  private var hasHadCompany = false

  // The edit at hand.
  private var time: Int64 = 0
  /// Unchecked access is safe because none lasts over a call (workload `state-fan`).
  @exclusivity(unchecked) private var calls = Stack<Call>()
  /// Where it began, if it may leave stale results behind.
  private let origins = RingBuffer<Node>()

  // MARK: Beginning, under the graph's lock

  /// Begins to tell the watchers that `walk` has reached. `changes` are given for an announcement.
  @inline(__always) static func deliver(
    _ walk: Walk, changes: [Change]?, behind ahead: Wave?, at place: Int64? = nil,
    on thread: GraphThread
  ) -> Delivery {
    if let ahead { return ahead.enqueue(walk, announcing: changes, at: place, on: thread) }
    let wave = thread.spareWaves.popLast() ?? Wave()
    _ = wave.gate.tryEnter()
    wave.senders = 1
    wave.take(walk, changes: changes, at: walk.time, on: thread)
    return Delivery(wave: wave, turn: nil, time: walk.time)
  }

  /// Finds the waves that are under way in what `walk` has reached, and makes them one.
  static func unite(allIn walk: Walk) -> Wave? {
    var first: Wave?
    walk.forEachNode { node in
      guard node.isClaimed, let other = node.activeWave else { return }
      other.hasHadCompany = true
      if let first { first.absorb(other) } else { first = other }
    }
    return first
  }

  /// Makes later edits that reach `node` wait in this wave.
  func include(_ node: Node, on thread: GraphThread) {
    if let other = node.activeWave, other !== self {
      (hasHadCompany, other.hasHadCompany) = (true, true)
      absorb(other)
    }
    holdBack(node, on: thread)
  }

  private func enqueue(
    _ walk: Walk, announcing announced: [Change]?, at place: Int64?, on thread: GraphThread
  ) -> Delivery {
    var changes = announced ?? []
    if announced == nil { walk.forEachOrigin { changes.append(Change(to: $0)) } }
    walk.forEachNode { holdBack($0, on: thread) }
    waiting.append(
      Edit(
        changes: changes, isAnnouncement: announced != nil, time: walk.time,
        place: place ?? walk.time))
    if place != nil { sortWaiting() }
    return Delivery(wave: self, turn: gate.commit { sendNext }, time: walk.time)
  }

  private func absorb(_ other: Wave) {
    guard other !== self else { return }
    while let edit = other.waiting.popFirst() { waiting.append(edit) }
    sortWaiting()
    senders += other.senders
    missedTurns += other.missedTurns
    frozen += exchange(&other.frozen, with: [])
    lagging += exchange(&other.lagging, with: [])
    other.unitedWith = self
  }

  private func sortWaiting() {
    for edit in waiting.takeAll().elements.sorted(by: { $0.place < $1.place }) {
      waiting.append(edit)
    }
  }

  @inline(__always) private func claim(_ node: Node, on thread: GraphThread) {
    if node.wave !== self, let old = exchange(&node.wave, with: self) { thread.discard(old) }
    node.ticket = ticket
  }

  private func holdBack(_ node: Node, on thread: GraphThread) {
    claim(node, on: thread)
    guard !exchange(&node.isLagging, with: true) else { return }
    lagging.append(node)
    guard lagging.count > laggingLimit else { return }
    // In a flood the wave never ends, and must not collect every property that comes and goes.
    let kept = lagging.partition { !$0.isCell && $0.asDerivation { $0.isDiscarded } }
    while lagging.count > kept { thread.discard(lagging.removeLast()) }
    laggingLimit = 64 + 2 * kept
  }

  /// Makes the edit that `walk` stands for the one at hand.
  @inline(__always)
  private func take(_ walk: Walk, changes: [Change]?, at time: Int64, on thread: GraphThread) {
    self.time = time
    var isInOrder = true
    let only = changes?.first?.watcher
    func addCalls(of node: Node, with version: Unmanaged<Version>?) {
      node.watchers.allSatisfy { watcher in
        guard watcher.since < time && (only == nil || only === watcher) else { return true }
        let order = node.isHeardLast ? watcher.order | 1 << 62 : watcher.order
        if !calls.isEmpty && calls[calls.count &- 1].order > order { isInOrder = false }
        calls.append(
          Call(order: order, watcher: .passRetained(watcher), version: version?.retain()))
        return true
      }
    }
    borrow(unitedWith == nil ? self : leader) { leader in
      walk.forEachNode { node in
        guard node.isCell || !node.watchers.isEmpty else { return }
        leader.claim(node, on: thread)
        if !node.isCell || changes == nil {
          addCalls(of: node, with: node.isCell ? node.settledNewest : nil)
        }
      }
    }
    for change in changes ?? [] where change.node.isCell {
      addCalls(of: change.node, with: change.version.map(Unmanaged.passUnretained))
    }
    if walk.mayFreeResults { walk.forEachOrigin { origins.append($0) } }
    if !isInOrder { calls.sort { $0.order < $1.order } }
  }

  fileprivate var isUnderWay: Bool { senders > 0 || !waiting.isEmpty }

  fileprivate var leader: Wave {
    var leader = self
    while let next = leader.unitedWith { leader = next }
    return leader
  }

  // MARK: Sending, with no lock held

  /// Tells the watchers of changes that both views have already.
  static func announce(_ changes: [Change], on thread: GraphThread) {
    thread.graph.lock.withLock {
      let walk = reach(changes)
      return deliver(walk, changes: changes, behind: unite(allIn: walk), on: thread)
    }.run(on: thread)
  }

  fileprivate func sendOwn(on thread: GraphThread) {
    let isAlone = send(on: thread)
    gate.leave()
    if isAlone { thread.spareWaves.append(self) }
  }

  /// One turn at the gate: sends the edit that has waited longest, unless a thread is sending.
  fileprivate func sendNext() {
    let thread = GraphThread.current
    // The edit is freed outside the lock.
    let isTaken = thread.graph.lock.withLock { takeNext(on: thread) } != nil
    guard isTaken else { return }
    // It may be anybody's edit.
    thread.outsideClosure { Cause.stranger.run { _ = send(on: thread) } }
  }

  /// Sends the edit at hand. Returns whether no other thread knows of this wave.
  private func send(on thread: GraphThread) -> Bool {
    for index in 0..<calls.count {
      let call = calls[index]
      call.watcher.lend { $0.hear(editAt: time, call.version, on: thread) }
      call.version?.release()
      call.watcher.release()
    }
    calls.removeAll()
    thread.graph.lock.lock()
    let united = unitedWith == nil ? nil : leader
    let turns = borrow(united ?? self) { $0.finishSending(from: origins, on: thread) }
    let isAlone = !hasHadCompany
    thread.graph.lock.unlock()
    origins.removeAll()
    thread.tidyUp()
    for _ in 0..<turns { (united ?? self).gate.run((united ?? self).sendNext) }
    return isAlone
  }

  fileprivate func forgetCalls() {
    while !calls.isEmpty {
      let call = calls.removeLast()
      call.version?.release()
      GraphThread.current.discard(call.watcher.takeRetainedValue())
    }
  }

  // MARK: Going on, under the graph's lock

  private static func reach(_ changes: [Change]) -> Walk {
    let walk = Graph.shared.walk
    walk.begin(at: Graph.shared.tick())
    for change in changes { walk.addOrigin(change.node) }
    walk.spread()
    return walk
  }

  private func takeNext(on thread: GraphThread) -> Edit? {
    while leader.senders == 0 {
      // An edit may reach more than when it was made, and so find another wave with earlier edits.
      let edit = leader.waiting[0]
      let walk = Self.reach(edit.changes)
      if let other = Self.unite(allIn: walk) { leader.absorb(other) }
      let leader = leader
      guard leader.senders == 0 && leader.waiting[0].time == edit.time else { continue }
      leader.senders = 1
      if !edit.isAnnouncement {
        for change in edit.changes where change.node.isCell {
          change.node.asCell { $0.deliver(change.version!, on: thread) }
        }
        walk.forEachNode { node in
          leader.holdBack(node, on: thread)
          if !node.isCell { node.settledDelivered = nil }
        }
      }
      take(walk, changes: edit.changes, at: edit.time, on: thread)
      return leader.waiting.removeFirst()
    }
    leader.missedTurns += 1
    return nil
  }

  /// For the leader. Returns how many turns the caller has to take for others.
  @inline(__always)
  private func finishSending(from origins: RingBuffer<Node>, on thread: GraphThread) -> Int {
    senders &-= 1
    if !isUnderWay {
      ticket &+= 1
      while let node = lagging.popLast() {
        node.isLagging = false
        if !node.isCell { node.asDerivation { $0.uniteViews(on: thread) } }
        origins.append(node)
      }
      while let node = frozen.popLast() {
        node.dismissWatchers(on: thread)
        thread.discard(node)
      }
    }
    if !origins.isEmpty {
      let walk = thread.graph.walk
      walk.begin(at: thread.graph.tick())
      for index in 0..<origins.count { walk.addOrigin(origins[index]) }
      walk.freeStaleResults(on: thread)
    }
    return senders == 0 ? exchange(&missedTurns, with: 0) : 0
  }
}

extension Node {
  @inline(__always) var isClaimed: Bool { wave != nil && borrow(wave!) { $0.ticket } == ticket }

  /// The wave that has the right to send this one's events, if any is under way.
  var activeWave: Wave? {
    guard let wave, wave.ticket == ticket else { return nil }
    guard wave.unitedWith != nil else { return wave }
    return wave.leader.isUnderWay ? wave.leader : nil
  }

  fileprivate var settledNewestIfCell: Version? { isCell ? asCell { $0.newest } : nil }
}
