/// Brings a derivation up to date in one view, on one thread.
///
/// It checks the inputs of a stale node first, in a loop, and runs the closure only if the stamp of
/// one has changed. It never waits for another thread: two may compute the same result, and the
/// first stands. A write that overtakes a reader hands it the old value, so it goes on as if the
/// write came after it. Every method is called under the graph's lock, unless it says otherwise.
final class Evaluation {
  /// The values of a derivation's fixed inputs.
  struct Inputs {
    fileprivate let evaluation: Unmanaged<Evaluation>
    fileprivate let start: Int

    /// Safe: it is passed only to a closure that the evaluation is running.
    @inline(__always) subscript<Value>(index: Int, as type: Value.Type) -> Value {
      evaluation._withUnsafeGuaranteedRef { $0.reads[start &+ index].value(as: type) }
    }
  }

  /// A derivation that is being checked, or whose closure is running.
  private struct Frame {
    let node: Derivation
    /// Its edges are the inputs that have been read, and those that are expected next.
    var memo: Memo
    /// Where its inputs' versions begin in `reads`.
    let start: Int
    /// The closure has read something else than last time, and `memo` is being made for that.
    var isMemoNew = false
    var run: Int64 = 0
  }

  private let graph = Graph.shared
  @exclusivity(unchecked) private var view = Node.View.newest
  @exclusivity(unchecked) private var frames: ContiguousArray<Frame> = []
  @exclusivity(unchecked) private var reads: ContiguousArray<Version> = []
  @exclusivity(unchecked) private var startedAt: Int64 = 0
  /// Versions that the graph has moved on from, by node. Empty unless this has been overtaken.
  @exclusivity(unchecked) private var kept: [ObjectIdentifier: (node: Node, version: Version)] = [:]
  /// Memos whose edges must go on leading writes here until the end.
  private var pinned: [Memo] = []
  /// What has to be let go of outside the lock.
  @exclusivity(unchecked) private var garbage: ContiguousArray<AnyObject> = []

  /// Returns the version of `node` in `view`. It lets go of the lock while closures run.
  ///
  /// `finish` runs under the lock, which is no longer held when this returns.
  @inline(__always) static func resolveAndUnlock(
    _ node: Derivation, in view: Node.View, on thread: GraphThread, finish: (Version) -> Void
  ) -> Version {
    if let version = node.settledVersion(in: view) {
      finish(version)
      Graph.shared.lock.unlock()
      return version
    }
    let evaluation = thread.spareEvaluation.take() ?? Evaluation()
    let outer = exchange(&thread.evaluation, with: evaluation)
    let version = evaluation.run(node, in: view)
    thread.evaluation = outer
    finish(version)
    Graph.shared.lock.unlock()
    evaluation.tidyUp()
    thread.spareEvaluation = evaluation
    return version
  }

  /// Tells a reader of a write whose `walk` has just been made, before the cell changes.
  func keep(_ cell: Cell, ifReachedBy walk: Int64) {
    guard frames.first?.node.walk == walk, kept[ObjectIdentifier(cell)] == nil else { return }
    kept[ObjectIdentifier(cell)] = (cell, cell.newest)
  }

  /// Reads `node` for the closure that is running, which then depends on it. It takes the lock.
  func read(_ node: Node, of owner: AnyObject?) -> Version {
    StackGuard.check(.properties)
    graph.lock.lock()
    defer { graph.lock.unlock() }
    let top = frames.count - 1
    if node.lastRead.run == frames[top].run { return reads[node.lastRead.index] }
    // The edge comes first, so that a write from now on finds this evaluation.
    let index = reads.count - frames[top].start
    if index >= frames[top].memo.edges.count || frames[top].memo.edges[index].input !== node {
      if !frames[top].isMemoNew { replaceMemo(ofFrame: top, keeping: index) }
      frames[top].memo.add(node, of: owner, to: frames[top].node)
    }
    if !readIfKnown(node) { evaluate(unsafeDowncast(node, to: Derivation.self)) }
    node.lastRead = (frames[top].run, reads.count - 1)
    return reads[reads.count - 1]
  }

  // MARK: Checking

  private func run(_ node: Derivation, in view: Node.View) -> Version {
    (self.view, startedAt) = (view, graph.now)
    if view == .newest { graph.readers.append(self) }
    evaluate(node)
    if view == .newest { graph.readers.removeAll { $0 === self } }
    return reads.removeLast()
  }

  /// Call with no lock held.
  private func tidyUp() {
    if !kept.isEmpty { (kept, pinned) = ([:], []) }
    garbage.removeAll(keepingCapacity: true)
  }

  /// Appends the version of `node` to `reads`, unless it has to be evaluated first.
  @inline(__always) private func readIfKnown(_ node: Node) -> Bool {
    if node.isCell { waitUntilReadable(unsafeDowncast(node, to: Cell.self)) }
    guard let version = kept.isEmpty ? node.settledVersion(in: view) : versionWhenOvertaken(node)
    else { return false }
    reads.append(version)
    return true
  }

  private func versionWhenOvertaken(_ node: Node) -> Version? {
    if let old = kept[ObjectIdentifier(node)] { return old.version }
    guard node.isCell || view == .delivered || (node as! Derivation).writtenAt <= startedAt else {
      return nil
    }
    return node.settledVersion(in: view)
  }

  @inline(__always) private func waitUntilReadable(_ cell: Cell) {
    while !cell.isReadable(kept.isEmpty ? nil : kept[ObjectIdentifier(cell)]?.version, in: view) {
      graph.lock.unlock()
      cell.joinGraph()
      graph.lock.lock()
    }
  }

  /// Appends the version of `target` to `reads`.
  private func evaluate(_ target: Derivation) {
    let floor = frames.count
    push(target)
    while frames.count > floor {
      if let input = nextInput() {
        if !readIfKnown(input) { push(unsafeDowncast(input, to: Derivation.self)) }
      } else {
        finishFrame()
      }
    }
  }

  @inline(__always) private func push(_ node: Derivation) {
    if node.evaluations > 0 && frames.contains(where: { $0.node === node }) {
      // Not `precondition`, whose message an optimised build drops.
      fatalError("Property: a computed or derived property must not read itself")
    }
    node.evaluations &+= 1
    frames.append(Frame(node: node, memo: node.memo(in: view), start: reads.count))
  }

  /// The next input to check. After one that has changed, the closure might not read the rest.
  @inline(__always) private func nextInput() -> Node? {
    let top = frames.count - 1
    let index = reads.count &- frames[top].start
    let fixed = frames[top].node.fixedInputs
    if index < fixed { return frames[top].memo.edges[index].input }
    if !agrees(frames[top].memo, from: index == fixed ? 0 : index - 1) {
      // The other view may have the result.
      let other = frames[top].node.memo(in: view == .newest ? .delivered : .newest)
      guard other !== frames[top].memo, hasSameInputs(other), agrees(other) else { return nil }
      garbage.append(exchange(&frames[top].memo, with: other))
    }
    return index < frames[top].memo.edges.count ? frames[top].memo.edges[index].input : nil
  }

  /// Whether `memo` was computed from the versions that the top frame has read so far.
  @inline(__always) private func agrees(_ memo: Memo, from first: Int = 0) -> Bool {
    let start = frames[frames.count - 1].start
    guard memo.version != nil else { return false }
    for index in first..<reads.count &- start
    where memo.edges[index].stamp != reads[start &+ index].stamp { return false }
    return true
  }

  private func hasSameInputs(_ memo: Memo) -> Bool {
    let frame = frames[frames.count - 1]
    let count = reads.count - frame.start
    return memo === frame.memo
      || memo.edges.count >= count
        && (0..<count).allSatisfy { memo.edges[$0].input === frame.memo.edges[$0].input }
  }

  /// The result in `memo`, if it is for exactly what the top frame has read.
  @inline(__always) private func result(in memo: Memo) -> Version? {
    let count = reads.count &- frames[frames.count - 1].start
    return memo.edges.count == count && agrees(memo) && hasSameInputs(memo) ? memo.version : nil
  }

  // MARK: Computing

  /// Replaces the versions that the top frame has read with its own, and pops it.
  private func finishFrame() {
    let top = frames.count - 1
    let node = frames[top].node
    let before = node.cutsOff ? node.memo(in: view).version : nil
    var version = result(in: frames[top].memo) ?? compute(node, frame: top)
    if let before, before !== version {
      graph.lock.unlock()
      // What the comparison reads is no input.
      var isSame = false
      GraphThread.current.outsideEvaluation { isSame = node.isSame(before, version) }
      graph.lock.lock()
      if isSame { recycle(exchange(&version, with: before), of: node) }
    }
    // Another thread may have been first, and then everybody gets its result.
    if !node.isStale(in: view), let first = result(in: node.memo(in: view)), first !== version {
      garbage.append(exchange(&version, with: first))
    }
    if let before { garbage.append(before) }
    store(version, of: node, frame: top)
    node.evaluations &-= 1
    let frame = frames.removeLast()
    dropReads(from: frame.start)
    reads.append(version)
    if frame.memo !== node.newest && frame.memo !== node.delivered { drop(frame.memo) }
  }

  private func compute(_ node: Derivation, frame top: Int) -> Version {
    let start = frames[top].start
    dropReads(from: start &+ node.fixedInputs)
    frames[top].run = graph.tick()
    let spare = node.spare.take()
    graph.lock.unlock()
    garbage.removeAll(keepingCapacity: true)
    let version = node.compute(Inputs(evaluation: .passUnretained(self), start: start), reusing: spare)
    graph.lock.lock()
    node.lastStamp &+= 1
    version.stamp = node.lastStamp
    let count = reads.count &- start
    if count < frames[top].memo.edges.count { replaceMemo(ofFrame: top, keeping: count) }
    return version
  }

  /// Records the result in each view whose inputs it was computed from.
  private func store(_ version: Version, of node: Derivation, frame top: Int) {
    let (fitsNewest, fitsDelivered) = (fits(.newest, frame: top), fits(.delivered, frame: top))
    // Whether an edit is a change is judged against what was delivered, so a reader keeps that.
    let takesDelivered =
      view == .delivered
      ? fitsDelivered
      : fitsNewest && (!node.hasWaitingEdit || fitsDelivered && node.newest === node.delivered)
    if !kept.isEmpty || !(view == .newest ? fitsNewest : fitsDelivered) {
      let old = kept.updateValue((node, version), forKey: ObjectIdentifier(node))
      if let old { garbage.append(old.version) }
    }
    guard fitsNewest || takesDelivered, !node.isDiscarded else { return }

    if frames[top].memo.version !== version || !agrees(frames[top].memo) {
      let isNeededAsItIs =
        !fitsNewest && frames[top].memo === node.newest
        || !takesDelivered && frames[top].memo === node.delivered
      if isNeededAsItIs { replaceMemo(ofFrame: top, keeping: frames[top].memo.edges.count) }
      let (memo, start) = (frames[top].memo, frames[top].start)
      for index in memo.edges.indices { memo.edges[index].stamp = reads[start &+ index].stamp }
      if let old = exchange(&memo.version, with: version) { recycle(old, of: node) }
    }
    let memo = frames[top].memo
    if fitsNewest {
      if node.newest !== memo { drop(exchange(&node.newest, with: memo)) }
      node.isNewestStale = false
    }
    if takesDelivered {
      if node.delivered !== memo { drop(exchange(&node.delivered, with: memo)) }
      node.isDeliveredStale = !fitsDelivered
    }
    if fitsNewest && takesDelivered && fitsDelivered { node.isConstant = memo.hasOnlyConstantInputs }
  }

  @inline(__always) private func fits(_ view: Node.View, frame top: Int) -> Bool {
    let start = frames[top].start
    for index in 0..<reads.count &- start
    where !frames[top].memo.edges[index].input.hasSettled(at: reads[start &+ index].stamp, in: view)
    { return false }
    return true
  }

  // MARK: Letting go

  private func replaceMemo(ofFrame top: Int, keeping count: Int) {
    let old = frames[top].memo
    (frames[top].memo, frames[top].isMemoNew) = (Memo(like: old, count: count), true)
    drop(old)
  }

  private func drop(_ memo: Memo) {
    for reader in graph.readers where !reader.kept.isEmpty { reader.pinned.append(memo) }
    garbage.append(memo)
  }

  @inline(__always) private func dropReads(from start: Int) {
    while reads.count > start { garbage.append(reads.removeLast()) }
  }

  @inline(__always) private func recycle(_ version: __owned Version, of node: Derivation) {
    var version = version
    if node.isPlain && node.spare == nil && isKnownUniquelyReferenced(&version) {
      node.spare = version
    } else {
      garbage.append(version)
    }
  }
}
