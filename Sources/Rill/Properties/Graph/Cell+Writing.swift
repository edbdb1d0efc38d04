// An edit goes one of three ways. Outside the graph, the cell sends it by itself. In the graph, one
// that nobody else is near changes the value in place. Any other changes a copy, which in a batch is
// a draft until that ends.
extension Cell {
  /// A write that only the cell's own batch sees, or with no version, a place in the queue of writers.
  struct Draft {
    let batch: Batch
    var version: Version?
    /// It does not depend on the value before it.
    var isReplacement = false
  }

  /// An edit that finds the cell outside the graph and its gate free needs none of the rest (workload
  /// `state-write`). If this returns true, the caller has to change the value and call `sendAlone`.
  @inline(__always) final func beginAlone() -> Bool {
    guard !isInGraph,
      GraphThread.withCurrent({ $0.batch == nil && $0.evaluation == nil && $0.isTracking })
    else { return false }
    enter()
    if !isInGraph && Version.isUnshared(&newest)
      && (broadcaster == nil || borrow(broadcaster!.gate) { $0.tryEnter() })
    {
      return true
    }
    lock.unlock()
    return false
  }

  @inline(__always) final func sendAlone<Value>(_ value: Value) {
    guard broadcaster != nil else { return lock.unlock() }
    // Safe: once it is made, a node keeps it.
    borrow(broadcaster!) { broadcaster in
      lock.unlock()
      broadcaster.deliver(typed: value)
      borrow(broadcaster.gate) { $0.leave() }
    }
  }

  /// An edit whose `change` swaps a whole value in, and so runs none of the user's code.
  final func replace(by change: (Version) -> Void) {
    GraphThread.withCurrent { thread in
      if thread.batch == nil && isInGraph && replaceInGraph(by: change, on: thread) { return }
      edit(isReplacement: true, admit: { _ in true }, change: change)
    }
  }

  /// `edit`, for an `admit` and a `change` that run none of the user's code, and so need no batch of
  /// their own. `beforeTelling` runs with no lock held.
  @inline(__always) final func update(
    admit: () -> Bool, change: (Version) -> Void, beforeTelling: () -> Void
  ) {
    GraphThread.withCurrent { thread in
      enter()
      guard thread.batch == nil && !hasDrafts else {
        lock.unlock()
        edit(admit: { _ in admit() }, change: change)
        return beforeTelling()
      }
      guard admit() else {
        lock.unlock()
        return beforeTelling()
      }
      Graph.shared.lock.lock()
      joinGraph()
      commitAndUnlock(change, on: thread, beforeTelling: beforeTelling)
    }
  }

  /// Changes the value under the cell's lock, in a batch, unless `admit` returns false.
  ///
  /// `admit` runs under that lock too, and is given the version that would be changed.
  final func edit(isReplacement: Bool = false, admit: (Version) -> Bool, change: (Version) -> Void)
  {
    let thread = GraphThread.current
    let isOutermost = thread.batch == nil
    let batch = thread.batch ?? Batch.open(on: thread)
    enter()
    if isOutermost && (!isInGraph || thread.graph.lock.withLock { leaveGraphIfIdle() }) {
      if admit(newest) { return editAlone(by: change, in: batch, on: thread) }
    } else if awaitTurn(of: batch, isReplacement: isReplacement, on: thread, thenAsk: admit) {
      guard !isOutermost || hasDrafts else { return editInGraph(by: change, in: batch, on: thread) }
      let version = thread.graph.lock.withLock {
        beginDraft(in: batch, isReplacement: isReplacement, on: thread)
      }
      perform(change, on: version, on: thread)
      version.lend { $0.isBeingWritten.store(false, ordering: .releasing) }
    }
    guard !isOutermost else { return batch.close(on: thread, unlocking: self) }
    lock.unlock()
    thread.tidyUp()
  }

  /// The reference is safe because only the holder of the cell's lock replaces what is being written.
  private final func perform(
    _ change: (Version) -> Void, on version: Unmanaged<Version>, on thread: GraphThread
  ) {
    modifier.store(CurrentThread.id, ordering: .relaxed)
    thread.modifyDepth += 1
    version.lend { change($0) }
    thread.modifyDepth -= 1
    modifier.store(0, ordering: .relaxed)
  }

  // MARK: Outside the graph

  /// Call under the cell's lock, which it lets go of.
  private final func editAlone(
    by change: (Version) -> Void, in batch: Batch, on thread: GraphThread
  ) {
    if let writer = thread.evaluation, maker != thread.run {
      thread.graph.lock.withLock {
        writtenAt = thread.graph.tick()
        writer.lend { $0.didWrite(self) }
      }
    }
    // A plain value costs nothing to copy, and can then become a draft if it sets off other writes.
    var copy = newest.isPlain ? newest.copy(into: spare.take()) : nil
    if copy == nil { unshare(&newest, on: thread) }
    perform(change, on: .passUnretained(copy ?? newest), on: thread)
    guard !batch.isUsed else {
      if let copy {
        thread.graph.lock.withLock { addDraft(copy, to: batch, on: thread) }
      } else {
        batch.changedInPlace = self
      }
      return batch.close(on: thread, unlocking: self)
    }
    if copy != nil { recycle(exchange(&newest, with: copy.take()!), on: thread) }
    guard let broadcaster else { return batch.close(on: thread, unlocking: self) }
    var version = Optional(newest)
    // The cell's lock keeps turns in the order of the edits.
    let turn =
      broadcaster.gate.tryEnter()
      ? .now : broadcaster.gate.commit { { [newest] in newest.deliver(to: broadcaster) } }
    batch.close(on: thread, unlocking: self)
    thread.outsideClosure {
      broadcaster.gate.take(turn) { version.take()!.deliver(to: broadcaster) }
    }
  }

  @inline(__always) private final func unshare(_ version: inout Version, on thread: GraphThread) {
    guard !Version.isUnshared(&version) else { return }
    thread.discard(exchange(&version, with: version.copy(into: isInGraph ? spare.take() : nil)))
  }

  // MARK: In place

  /// False if the cell is outside the graph, or has just left it.
  private final func replaceInGraph(by change: (Version) -> Void, on thread: GraphThread) -> Bool {
    enter()
    thread.graph.lock.lock()
    guard isInGraph && !leaveGraphIfIdle() else {
      thread.graph.lock.unlock()
      lock.unlock()
      return false
    }
    commitAndUnlock(change, on: thread)
    return true
  }

  /// Call under both locks, outside a batch.
  private final func commitAndUnlock(
    _ change: (Version) -> Void, on thread: GraphThread, beforeTelling: () -> Void = {}
  ) {
    let delivery = commit(on: thread) {
      // The value is later than those of open batches, and does not depend on them.
      if hasDrafts {
        for index in drafts.indices { drafts[index].version.take().map(thread.discard) }
      }
      unshare(&newest, on: thread)
      borrow(newest) { version in
        if version.label != nil { version.label = nil }
        change(version)
      }
    }
    Graph.shared.lock.unlock()
    lock.unlock()
    beforeTelling()
    delivery?.run(on: thread)
    thread.tidyUp()
  }

  /// For the `modify` that has opened `batch`. Call under the cell's lock, which it lets go of.
  private final func editInGraph(
    by change: (Version) -> Void, in batch: Batch, on thread: GraphThread
  ) {
    thread.graph.lock.lock()
    let copy = beginInPlace(in: batch, on: thread) ? nil : newest.copy(into: spare.take())
    thread.graph.lock.unlock()
    perform(change, on: .passUnretained(copy ?? newest), on: thread)
    if let copy {
      thread.graph.lock.withLock {
        guard !batch.isUsed else { return addDraft(copy, to: batch, on: thread) }
        batch.reserved = commit(on: thread) { recycle(exchange(&newest, with: copy), on: thread) }
      }
    }
    _ = consume copy
    batch.close(on: thread, unlocking: self)
  }

  /// Call under both locks. `change` gives `newest` the new value.
  @inline(__always) private final func commit(on thread: GraphThread, change: () -> Void)
    -> Delivery?
  {
    let commit = Commit(on: thread) { $0.addOrigin(self) }
    commit.prepare(self)
    change()
    borrow(newest) { stamp($0, isByClosure: commit.isByClosure) }
    settle()
    return commit.finish()
  }

  /// Commits the edit before its closure runs, if nobody needs the old value. That saves a copy.
  private final func beginInPlace(in batch: Batch, on thread: GraphThread) -> Bool {
    guard !newest.isPlain && thread.evaluation == nil else { return false }
    let commit = Commit(on: thread, includingDormant: true) { $0.addOrigin(self) }
    // A reader that has waited for the last such edit must not find another begun.
    var isAwaited = false
    thread.graph.walk.forEachNode { if $0.waitingReaders > 0 { isAwaited = true } }
    guard !commit.mustWait && !isAwaited else { return false }
    commit.prepare(self)
    guard Version.isUnshared(&newest) else { return false }
    batch.holdReaders(reachedBy: thread.graph.walk, on: thread)
    begin(newest, on: thread)
    (batch.changedInPlace, batch.reserved) = (self, commit.finish())
    return true
  }

  private final func begin(_ version: Version, on thread: GraphThread) {
    stamp(version, isByClosure: thread.evaluation != nil)
    version.label = nil
    version.isBeingWritten.store(true, ordering: .relaxed)
  }

  // MARK: Drafts

  /// Call under the graph's lock, as for all that follow but `awaitTurn`.
  final func draft(of batch: Batch) -> Version? {
    indexOfDraft(of: batch).flatMap { drafts[$0].version }
  }

  final func indexOfDraft(of batch: Batch) -> Int? {
    drafts.indices.last { drafts[$0].version != nil && drafts[$0].batch.isWith(batch) }
  }

  /// Makes the draft of `batch`, if there is one, the value that every thread reads.
  final func commitDraft(of batch: Batch, in commit: Commit, on thread: GraphThread) {
    if let index = indexOfDraft(of: batch) {
      commit.prepare(self)
      var version = drafts[index].version.take()!
      if version.stamp < newest.stamp {
        // Another batch has written later and ended sooner.
        thread.discard(exchange(&version, with: version.copy(into: nil)))
        stamp(version, isByClosure: false)
      }
      recycle(exchange(&newest, with: version), on: thread)
      settle()
    }
    for index in drafts.indices.reversed() where drafts[index].batch.isWith(batch) {
      let draft = index == drafts.count - 1 ? drafts.removeLast() : drafts.remove(at: index)
      draft.version.map(thread.discard)
    }
    hasDrafts = !drafts.isEmpty
  }

  /// Waits for the batches that have written to the cell, and returns what `admit` says. Call it
  /// under the cell's lock, which it lets go of while it waits.
  private final func awaitTurn(
    of batch: Batch, isReplacement: Bool, on thread: GraphThread, thenAsk admit: (Version) -> Bool
  ) -> Bool {
    guard !isInGraph || hasDrafts else { return borrow(newest) { admit($0) } }
    thread.graph.lock.lock()
    joinGraph()
    var waits = 0
    // Only the batch is held through a wait: its version might be freed here, under the locks.
    while !drafts.isEmpty, draft(of: batch) == nil,
      let first = (drafts.first { $0.version != nil } ?? drafts.first)?.batch,
      !first.isWith(batch)
    {
      guard first.canBeAwaited(on: thread) else {
        // Only two values that do not depend on each other can stay apart without a loss.
        for other in drafts where other.version != nil && !(isReplacement && other.isReplacement) {
          other.batch.unite(with: batch, on: thread)
        }
        break
      }
      // To queue at once would cost busy writers a context switch for each batch.
      waits += 1
      if waits > 8 { _ = placeOfDraft(in: batch) }
      lock.unlock()
      first.wait(on: thread)
      thread.graph.lock.unlock()
      lock.lock()
      thread.graph.lock.lock()
      joinGraph()
    }
    let base = version(in: batch)
    // Another batch may replace it meanwhile, and it must not be freed under the cell's lock.
    if hasDrafts && base === newest { thread.discard(base) }
    thread.graph.lock.unlock()
    return admit(base)
  }

  private final func placeOfDraft(in batch: Batch) -> Int {
    if hasDrafts,
      let index = indexOfDraft(of: batch) ?? drafts.firstIndex(where: { $0.batch.isWith(batch) })
    {
      return index
    }
    hasDrafts = true
    drafts.append(Draft(batch: batch))
    batch.add(self)
    return drafts.count - 1
  }

  /// For a copy that has been changed already.
  private final func addDraft(_ version: Version, to batch: Batch, on thread: GraphThread) {
    joinGraph()
    stamp(version, isByClosure: thread.evaluation != nil)
    drafts[placeOfDraft(in: batch)].version = version
    batch.didWrite(self, on: thread)
  }

  private final func beginDraft(in batch: Batch, isReplacement: Bool, on thread: GraphThread)
    -> Unmanaged<Version>
  {
    batch.overtakeReaders(on: thread)
    let index = placeOfDraft(in: batch)
    if drafts[index].version == nil { drafts[index].isReplacement = isReplacement }
    var version = drafts[index].version.take() ?? newest.copy(into: spare.take())
    unshare(&version, on: thread)
    begin(version, on: thread)
    drafts[index].version = version
    batch.didWrite(self, on: thread)
    return .passUnretained(version)
  }
}
