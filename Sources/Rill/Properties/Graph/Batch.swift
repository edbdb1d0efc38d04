import Dispatch

/// The writes that one thread is making as one edit. They are drafts, which only it sees.
///
/// A batch that wants to write where another has written waits for that one to end. If it cannot,
/// because the other is waiting for it or has taken too long, the two are united: they share their
/// drafts, and the last to end commits them. So no write is lost, and no wait lasts.
///
/// The graph's lock guards it, except where only its own thread is named.
final class Batch {
  private static let patience = DispatchTimeInterval.milliseconds(50)

  /// Whether it has needed the graph. Only its own thread uses these three.
  private(set) var isUsed = false
  /// The cell whose `modify` opened it, if that has changed the value itself, and not a draft.
  var changedInPlace: Cell?
  /// The edit of the cell whose `modify` opened it, if that has been committed and has watchers.
  var reserved: Delivery?

  /// The results that have been computed from its drafts.
  private(set) var snapshot: Snapshot?
  /// The time with which it has marked the nodes whose readers have to wait for it, or zero.
  private var heldAt: Int64 = 0
  private var awaited: Batch?
  private var unitedWith: Batch?
  /// Other threads may go on looking at it, so it is not used again.
  private var hasBeenUnited = false

  // Of united batches, the leader has these for all.
  /// Unchecked access is safe because it does not change while it is walked (workload `state-batch`).
  @exclusivity(unchecked) private var cells: [Cell] = []
  /// Watchers that began with a result of the drafts, and hear of nothing before the commit.
  private var suspended: [Watcher] = []
  private var guests: [Batch] = []
  private var openCount = 0
  private var waiters: [(alarm: DispatchSemaphore, batch: Batch?)] = []
  private var isStalled = false
  private var afterwards: [() -> Void]?

  // MARK: With no lock of the graph's held

  /// Whether this thread is in one.
  static var isOpen: Bool { GraphThread.withCurrent { $0.batch != nil } }

  static func open(on thread: GraphThread) -> Batch {
    let batch = thread.spareBatch.take() ?? Batch()
    batch.openCount = 1
    thread.batch = batch
    return batch
  }

  /// Commits, lets go of the lock of `cell`, and tells the watchers.
  func close(on thread: GraphThread, unlocking cell: Cell? = nil) {
    thread.batch = nil
    var (delivery, isShared): (Delivery?, Bool) = (nil, false)
    var putOff: [() -> Void]?
    if exchange(&isUsed, with: false) {
      thread.graph.lock.withLock {
        (delivery, isShared) = (end(on: thread), hasBeenUnited)
        putOff = withLeader { $0.openCount == 0 ? $0.afterwards.take() : nil }
      }
    }
    cell?.lock.unlock()
    let reserved = reserved.take()
    changedInPlace = nil
    if !isShared { thread.spareBatch = self }
    reserved?.run(on: thread)
    delivery?.run(on: thread)
    if isShared { awaitCommit(on: thread) }
    thread.tidyUp()
    if let putOff { for work in putOff { work() } }
  }

  /// If another thread is still writing the drafts that it sees of `cell`, this has `work` run
  /// after their commit, and returns true.
  func putOff(_ work: @escaping () -> Void, ifSharing cell: Cell, on thread: GraphThread) -> Bool {
    thread.graph.lock.withLock {
      guard leader.openCount > 1 && cell.indexOfDraft(of: self) != nil else { return false }
      putOff(work)
      return true
    }
  }

  /// Runs `work` once every thread can see what this one has written.
  static func afterCommit(_ work: @escaping () -> Void) {
    let thread = GraphThread.current
    guard let batch = thread.batch else { return work() }
    thread.graph.lock.withLock { batch.putOff(work) }
  }

  /// Makes other threads wait for this batch before they read what depends on `cell`.
  func holdReaders(of cell: Cell, on thread: GraphThread) {
    thread.graph.lock.withLock {
      let walk = thread.graph.walk
      walk.begin(at: thread.graph.tick())
      walk.addOrigin(cell)
      walk.spread(includingDormant: true)
      holdReaders(reachedBy: walk, on: thread)
    }
  }

  /// So that the thread reads its own writes back.
  private func awaitCommit(on thread: GraphThread) {
    thread.graph.lock.withLock {
      while leader.openCount > 0 && canBeAwaited(on: thread) { wait(on: thread) }
    }
  }

  // MARK: Writing and reading

  func add(_ cell: Cell) {
    isUsed = true
    withLeader { $0.cells.append(cell) }
  }

  func forEachDraft(_ body: (Cell, Version) -> Void) {
    for cell in leader.cells { cell.draft(of: self).map { body(cell, $0) } }
  }

  /// Call before its drafts change. Somebody who shares them may be in the middle of a read.
  func overtakeReaders(on thread: GraphThread) {
    thread.forEachOtherEvaluation { if $0.batch?.isWith(self) == true { $0.overtake() } }
  }

  func didWrite(_ cell: Cell, on thread: GraphThread) {
    isUsed = true
    thread.evaluation?.lend { if $0.batch === self { $0.didWrite(cell) } }
    for batch in thread.graph.batches where batch.isWith(self) {
      batch.snapshot?.mark(from: cell, on: thread)
    }
  }

  /// Nil while it sees what every thread does.
  func snapshotIfWritten(on thread: GraphThread) -> Snapshot? {
    guard snapshot == nil && !leader.cells.isEmpty else { return snapshot }
    enlist(on: thread)
    snapshot = Snapshot(trustingUntil: thread.graph.tick())
    for cell in leader.cells { snapshot?.mark(from: cell, on: thread) }
    return snapshot
  }

  /// Whether `node` depends on a cell that it has written.
  func hasDraft(above node: Node, on thread: GraphThread) -> Bool {
    let walk = thread.graph.walk
    walk.begin(at: thread.graph.tick())
    forEachDraft { cell, _ in walk.addOrigin(cell) }
    walk.spread(includingDormant: true)
    return node.walk == walk.time
  }

  func suspend(_ watcher: Watcher) {
    (isUsed, watcher.since) = (true, .max)
    leader.suspended.append(watcher)
  }

  func holdReaders(reachedBy walk: Walk, on thread: GraphThread) {
    enlist(on: thread)
    if heldAt == 0 { heldAt = walk.time }
    walk.forEachNode { $0.heldAt = heldAt }
  }

  /// Waits for the batch that holds the readers of `node`, if there is one.
  @inline(__always) static func awaitHolder(of node: Node, on thread: GraphThread) {
    guard node.heldAt != 0, !thread.graph.batches.isEmpty,
      let holder = thread.graph.batches.first(where: { $0.heldAt == node.heldAt }),
      holder.canBeAwaited(on: thread)
    else { return }
    node.waitingReaders += 1
    holder.wait(on: thread)
    node.waitingReaders -= 1
  }

  private func putOff(_ work: @escaping () -> Void) {
    isUsed = true
    var all = leader.afterwards.take() ?? []
    all.append(work)
    leader.afterwards = all
  }

  private var isListed: Bool { snapshot != nil || heldAt != 0 }

  private func enlist(on thread: GraphThread) {
    isUsed = true
    if !isListed { thread.graph.batches.append(self) }
  }

  // MARK: Ending

  private func end(on thread: GraphThread) -> Delivery? {
    if isListed {
      let index = thread.graph.batches.firstIndex { $0 === self }!
      thread.graph.batches.swapAt(index, thread.graph.batches.count - 1)
      thread.graph.batches.removeLast()
    }
    let snapshot = snapshot.take()
    snapshot.map(thread.discard)
    heldAt = 0
    changedInPlace?.newest.isBeingWritten.store(false, ordering: .releasing)
    return withLeader { leader in
      if unitedWith != nil { leader.guests.removeAll { $0 === self } }
      leader.openCount -= 1
      leader.wakeWaiters()
      if leader.openCount == 0 {
        leader.isStalled = false
        if hasBeenUnited { leader.guests = [] }
        return leader.commit(with: changedInPlace, after: reserved, sharing: snapshot, on: thread)
      }
      // What has been changed in place cannot wait for the others.
      return Batch().commit(with: changedInPlace, after: reserved, sharing: nil, on: thread)
    }
  }

  /// Commits the drafts, as one edit with the change that has been made to `changed`.
  private func commit(
    with changed: Cell?, after reserved: Delivery?, sharing snapshot: Snapshot?,
    on thread: GraphThread
  ) -> Delivery? {
    // A change in the graph has been committed already.
    guard !cells.isEmpty || !suspended.isEmpty || changed?.isInGraph == false else { return nil }
    changed?.joinGraph()
    reserved?.silence()
    // The edits that have come since the reserved one must not be told without these drafts, unless
    // they wrote to the same cells first.
    let place = reserved.flatMap { cells.contains(where: \.isLagging) ? nil : $0.time }
    let commit = Commit(on: thread) { walk in
      changed.map(walk.addOrigin)
      for cell in cells where cell.indexOfDraft(of: self) != nil { walk.addOrigin(cell) }
      while let watcher = suspended.popLast() {
        watcher.since = walk.time - 1
        walk.addOrigin(watcher.node)
        thread.discard(watcher)
      }
    }
    if let changed {
      thread.forEachOtherEvaluation { $0.lose(changed, ifReachedBy: thread.graph.walk) }
    }
    for cell in cells { cell.commitDraft(of: self, in: commit, on: thread) }
    snapshot?.share(resultsReachedBy: thread.graph.walk, on: thread)
    let delivery = commit.finish(place: place)
    while let cell = cells.popLast() {
      cell.freezeIfAbandoned(on: thread)
      thread.discard(cell)
    }
    return delivery
  }

  // MARK: Other batches

  private var leader: Batch {
    var leader = self
    while let next = leader.unitedWith { leader = next }
    return leader
  }

  @inline(__always) private func withLeader<Result>(_ body: (Batch) -> Result) -> Result {
    unitedWith == nil ? body(self) : body(leader)
  }

  @inline(__always) func isWith(_ other: Batch) -> Bool {
    self === other || leader === other.leader
  }

  /// A thread inside `modify` holds a lock, which this batch may be about to need.
  func canBeAwaited(on thread: GraphThread) -> Bool {
    !leader.isStalled && thread.modifyDepth == 0 && thread.batch.map(depends(on:)) != true
  }

  private func depends(on other: Batch) -> Bool {
    isWith(other) || ([leader] + leader.guests).contains { $0.awaited?.depends(on: other) == true }
  }

  /// Returns when something has changed, or patience has run out. It lets go of the lock meanwhile.
  func wait(on thread: GraphThread) {
    let alarm = DispatchSemaphore(value: 0)
    leader.waiters.append((alarm, thread.batch))
    thread.batch?.awaited = self
    thread.graph.lock.unlock()
    _ = alarm.wait(timeout: .now() + Self.patience)
    thread.graph.lock.lock()
    guard leader.waiters.contains(where: { $0.alarm === alarm }) else { return }
    leader.isStalled = true
    leader.wakeWaiters()
  }

  private func wakeWaiters() {
    while !waiters.isEmpty {
      let waiter = waiters.removeLast()
      waiter.batch?.awaited = nil
      waiter.alarm.signal()
    }
  }

  /// `other` is that of the calling thread.
  func unite(with other: Batch, on thread: GraphThread) {
    let (host, guest) = (leader, other.leader)
    guard host !== guest else { return }
    for batch in [host, guest] {
      batch.hasBeenUnited = true
      batch.wakeWaiters()
      batch.overtakeReaders(on: thread)
    }
    (other.isUsed, guest.unitedWith) = (true, host)
    host.guests += [guest] + exchange(&guest.guests, with: [])
    host.openCount += guest.openCount
    host.cells += exchange(&guest.cells, with: [])
    host.suspended += exchange(&guest.suspended, with: [])
    guest.afterwards.take()?.forEach(other.putOff)
    for batch in thread.graph.batches where batch.isWith(host) {
      for cell in host.cells { batch.snapshot?.mark(from: cell, on: thread) }
    }
  }
}
