/// The step in which the writes of one edit become what every thread reads.
///
/// It takes place under the graph's lock: make it, `prepare` each cell and give that its new
/// version, and `finish`.
struct Commit {
  /// Safe: it does not outlive the call that it is made in (workload `command`).
  private let lent: (thread: Unmanaged<GraphThread>, walk: Unmanaged<Walk>)
  /// What a closure writes goes into both views at once, so that the closure reads it back.
  let isByClosure: Bool
  /// The wave in which it has to wait.
  private let ahead: Wave?

  /// `addOrigins` names the cells, and any derivations whose watchers have to hear as well.
  @inline(__always)
  init(on thread: GraphThread, includingDormant: Bool = false, addOrigins: (Walk) -> Void) {
    lent = (.passUnretained(thread), .passUnretained(thread.graph.walk))
    isByClosure = thread.evaluation != nil
    ahead = lent.walk.lend { walk in
      walk.begin(at: Graph.shared.tick())
      addOrigins(walk)
      walk.spread(includingDormant: includingDormant)
      return walk.meetsWave && thread.evaluation == nil ? Wave.unite(allIn: walk) : nil
    }
  }

  var mustWait: Bool { ahead != nil }

  /// Hands the present version of `cell` to those who go on without this edit.
  @inline(__always) func prepare(_ cell: Cell) {
    lend { thread, walk in
      thread.forEachOtherEvaluation { reader in
        if reader.view == .newest || isByClosure { reader.keep(cell, ifReachedBy: walk) }
      }
      cell.keepDeliveredView(mustWait, on: thread)
    }
  }

  /// Marks what is now stale. `place` puts the edit ahead of the waiting ones from after that time.
  @inline(__always) func finish(place: Int64? = nil) -> Delivery? {
    lend { thread, walk in finish(walk, place: place, on: thread) }
  }

  @inline(__always) private func lend<Result>(_ body: (GraphThread, Walk) -> Result) -> Result {
    lent.thread.lend { thread in lent.walk.lend { body(thread, $0) } }
  }

  @inline(__always)
  private func finish(_ walk: Walk, place: Int64?, on thread: GraphThread) -> Delivery? {
    if !thread.graph.batches.isEmpty {
      for batch in thread.graph.batches { batch.snapshot?.invalidate(walk) }
    }
    let (time, mustWait) = (walk.time, mustWait)
    let isUnheard = !walk.isWatched && !mustWait && !isByClosure
    let isDormant = isUnheard && thread.graph.evaluations.isEmpty
    walk.forEachNode { node in
      node.writtenAt = time
      guard !node.isCell else { return }
      (node.settledNewest, node.isDormant) = (nil, isDormant)
      if !mustWait { node.settledDelivered = nil }
    }
    if isByClosure { return finishForClosure(walk, on: thread) }
    guard isUnheard else {
      return Wave.deliver(walk, changes: nil, behind: ahead, at: place, on: thread)
    }
    if walk.mayFreeResults { walk.freeStaleResults(on: thread) }
    return nil
  }

  /// Watchers hear when the closure is done, since they may need its result. Those of what it has
  /// made cannot, unless it has read that.
  private func finishForClosure(_ walk: Walk, on thread: GraphThread) -> Delivery? {
    walk.forEachOrigin { node in
      if node.isCell { node.asCell { cell in thread.evaluation?.lend { $0.didWrite(cell) } } }
    }
    var changes: [Wave.Change] = []
    walk.forEachOrigin { changes.append(Wave.Change(to: $0)) }
    let isRead = thread.evaluation?.lend { $0.top.node.lend { $0.walk } } == walk.time
    guard !isRead && changes.allSatisfy({ $0.node.maker == thread.run }) else {
      thread.announce(changes)
      return nil
    }
    return Wave.deliver(walk, changes: changes, behind: Wave.unite(allIn: walk), on: thread)
  }
}
