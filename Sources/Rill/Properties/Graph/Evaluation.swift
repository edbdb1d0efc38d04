/// Brings a derivation up to date in one view, on one thread.
///
/// It checks the inputs of a stale node first, in a loop, and runs the closure only if the stamp of
/// one has changed. It never waits for another thread: two may compute the same result, and the
/// first stands. A write that overtakes a reader hands it the old value, so it goes on as if the
/// write came after it. Every method is called under the graph's lock, unless it says otherwise.
///
/// The downcasts are safe because a node is a `Cell` if `isCell`, and else a `Derivation`, and
/// `readIfKnown` never fails for a cell.
final class Evaluation: ListNode {
  /// A version that has been read, with one retain on it.
  fileprivate typealias Read = (stamp: Int64, version: Unmanaged<Version>)

  /// The values of a derivation's fixed inputs.
  struct Inputs {
    fileprivate let reads: Unmanaged<RingBuffer<Read>>
    fileprivate let start: Int

    /// Safe: it is passed only to a closure that the evaluation is running.
    @_transparent func value<Value>(at index: Int, as type: Value.Type) -> Value {
      version(index).lend { $0.value(as: type) }
    }

    func version(_ index: Int) -> Unmanaged<Version> {
      reads.lend { $0[start &+ index].version }
    }
  }

  /// A derivation that is being checked, or whose closure is running.
  ///
  /// The references are safe because the frame below, or the caller, holds the node, and a node
  /// keeps the memos that it has had until its evaluations are over.
  private struct Frame {
    let node: Unmanaged<Derivation>
    /// Its edges are the inputs that have been read, and those that are expected next.
    var memo: Unmanaged<Memo>
    /// Where its inputs' versions begin in `reads`.
    let start: Int
    /// The closure has read something else than last time, and `memo` is being made for that.
    var isMemoNew = false
    var run: Int64 = 0

    /// Safe: it is never read.
    static var dummy: Frame {
      let nothing = UnsafeRawPointer(bitPattern: 8)!
      return Frame(node: .fromOpaque(nothing), memo: .fromOpaque(nothing), start: 0)
    }
  }

  private let graph = Graph.shared
  /// The frame at work, and those below it. The first of them is a dummy.
  @exclusivity(unchecked) private var top = Frame.dummy
  private let frames = RingBuffer<Frame>()
  private let reads = RingBuffer<Read>()
  /// What has to be let go of outside the lock.
  private let garbage = RingBuffer<AnyObject>()
  @exclusivity(unchecked) private var view = Node.View.newest
  @exclusivity(unchecked) private var startedAt: Int64 = 0
  /// Nil while it is not in use. Safe: the caller holds it for that long.
  @exclusivity(unchecked) private var target: Unmanaged<Derivation>?
  @exclusivity(unchecked) private var isOvertaken = false
  /// Versions that the graph has moved on from, by node.
  private var kept: [ObjectIdentifier: (node: Node, version: Version)] = [:]
  /// Memos whose edges must go on leading writes here until the end.
  private var pinned: [Memo] = []

  /// Returns the version of `node` in `view`. It lets go of the lock while closures run.
  ///
  /// `finish` runs under the lock, which is no longer held when this returns.
  @inline(__always) static func resolveAndUnlock(
    _ node: Derivation, in view: Node.View, on thread: GraphThread, finish: (Version) -> Void
  ) -> Version {
    if let version = node.settled(in: view).version?.takeUnretainedValue() {
      finish(version)
      Graph.shared.lock.unlock()
      return version
    }
    let nested = thread.evaluator.target != nil ? Evaluation() : nil
    defer { withExtendedLifetime(nested) {} }
    return borrow(nested ?? thread.evaluator) { evaluation in
      let outer = exchange(&thread.evaluation, with: .passUnretained(evaluation))
      let version = evaluation.run(node, in: view)
      thread.evaluation = outer
      finish(version)
      evaluation.graph.lock.unlock()
      evaluation.tidyUp()
      return version
    }
  }

  /// Tells a reader of a write whose `walk` has just been made, before the cell changes.
  func keep(_ cell: Cell, ifReachedBy walk: Int64) {
    guard target?.lend({ $0.walk }) == walk, kept[ObjectIdentifier(cell)] == nil
    else { return }
    (kept[ObjectIdentifier(cell)], isOvertaken) = ((cell, cell.newest), true)
  }

  func pinIfOvertaken(_ memo: Memo) { if isOvertaken { pinned.append(memo) } }

  /// Reads `node` for the closure that is running, which then depends on it. It takes the lock.
  func read(_ node: Node, of owner: AnyObject?) -> Version {
    StackGuard.check(.properties)
    graph.lock.lock()
    defer { graph.lock.unlock() }
    if node.lastRead.run == top.run {
      return reads[node.lastRead.index].version.takeUnretainedValue()
    }
    // The edge comes first, so that a write from now on finds this evaluation.
    let index = readCount
    if input(at: index)?.isSame(as: node) != true {
      if !top.isMemoNew { replaceMemo(keeping: index) }
      memo.add(node, of: owner, to: top.node.takeUnretainedValue())
    }
    if !readIfKnown(node) { evaluate(unsafeDowncast(node, to: Derivation.self)) }
    node.lastRead = (top.run, reads.count - 1)
    return reads[reads.count - 1].version.takeUnretainedValue()
  }

  @inline(__always) private var memo: Memo { top.memo.takeUnretainedValue() }
  @inline(__always) private var readCount: Int { reads.count &- top.start }
  @inline(__always) private var inputCount: Int { top.memo.lend { $0.reads.count } }

  @inline(__always) private func input(at index: Int) -> Unmanaged<Node>? {
    top.memo.lend { index < $0.reads.count ? $0.reads[index].input : nil }
  }

  // MARK: Checking

  private func run(_ node: Derivation, in view: Node.View) -> Version {
    (self.view, startedAt, target) = (view, graph.now, .passUnretained(node))
    if view == .newest { graph.readers.append(self) }
    evaluate(node)
    if view == .newest { graph.readers.remove(self) }
    return reads.removeLast().version.takeRetainedValue()
  }

  /// Call with no lock held.
  private func tidyUp() {
    if isOvertaken { (kept, pinned, isOvertaken) = ([:], [], false) }
    garbage.removeAll()
    frames.removeAll()
    target = nil
  }

  /// Appends the version of `node` to `reads`, unless it has to be evaluated first.
  @inline(__always) private func readIfKnown(_ node: Node) -> Bool {
    while true {
      let settled = isOvertaken ? settledWhenOvertaken(node) : node.settled(in: view)
      if let version = settled.version,
        !node.isCell || !version.lend({ $0.isBeingWritten.load(ordering: .acquiring) })
      {
        reads.append((settled.stamp, version.retain()))
        return true
      }
      guard node.isCell else { return false }
      graph.lock.unlock()
      unsafeDowncast(node, to: Cell.self).joinGraph()
      graph.lock.lock()
    }
  }

  private func settledWhenOvertaken(_ node: Node) -> Node.Settled {
    if let old = kept[ObjectIdentifier(node)] { return Node.Settled(on: old.version) }
    // Not `writtenAt`: a stale node may have gone on to read a cell whose write never reached it.
    let isAhead = view == .newest && (node as? Derivation)?.settledAt ?? 0 > startedAt
    return isAhead ? .stale : node.settled(in: view)
  }

  /// Appends the version of `target` to `reads`.
  private func evaluate(_ target: Derivation) {
    let floor = frames.count
    push(target)
    while frames.count > floor {
      top.node.lend { node in
        guard let input = nextInput(of: node) else { return finish(node) }
        input.lend {
          if !readIfKnown($0) { push(unsafeDowncast($0, to: Derivation.self)) }
        }
      }
    }
  }

  @inline(__always) private func push(_ node: Derivation) {
    if node.evaluations > 0 { refuseCycle(through: node) }
    node.evaluations &+= 1
    frames.append(top)
    top = Frame(node: .passUnretained(node), memo: node.memo(in: view), start: reads.count)
  }

  private func refuseCycle(through node: Derivation) {
    let isCycle = (frames.elements + [top]).contains { $0.node.isSame(as: node) }
    require(!isCycle, "Property: a computed or derived property must not read itself")
  }

  /// The next input to check. After one that has changed, the closure might not read the rest.
  @inline(__always) private func nextInput(of node: Derivation) -> Unmanaged<Node>? {
    let index = readCount
    if index >= node.fixedInputs
      && (index < inputCount || !node.memo(in: .delivered).isSame(as: node.newest))
    {
      let isValid = agrees(top.memo, from: index == node.fixedInputs ? 0 : index &- 1)
      guard isValid || switchToOtherView(of: node) else { return nil }
    }
    return input(at: index)
  }

  /// The other view may have the result already.
  @inline(never) private func switchToOtherView(of node: Derivation) -> Bool {
    let other = node.memo(in: view == .newest ? .delivered : .newest)
    guard hasSameInputs(other), agrees(other) else { return false }
    top.memo = other
    return true
  }

  /// Whether `memo` was computed from the versions that the top frame has read so far.
  @inline(__always) private func agrees(_ memo: Unmanaged<Memo>, from first: Int = 0) -> Bool {
    memo.lend { memo in
      guard memo.version != nil else { return false }
      let start = top.start
      for index in first..<reads.count &- start
      where memo.reads[index].stamp != reads[start &+ index].stamp { return false }
      return true
    }
  }

  private func hasSameInputs(_ other: Unmanaged<Memo>) -> Bool {
    let theirs = other.takeUnretainedValue().reads
    return theirs.count >= readCount
      && (0..<readCount).allSatisfy { theirs[$0].input.toOpaque() == input(at: $0)?.toOpaque() }
  }

  // MARK: Computing

  /// Replaces the versions that the top frame has read with its own, and pops it.
  @inline(__always) private func finish(_ node: Derivation) {
    let before = node.cutsOff ? node.memo(in: view).takeUnretainedValue().version : nil
    var version = inputCount == readCount && agrees(top.memo) ? memo.version! : compute(node)
    if node.cutsOff, let before { version = cutOff(version, against: before, of: node) }
    if !node.settled(in: view).isStale { version = firstResult(of: node, or: version) }
    let (fitsNewest, fitsDelivered) = (fits(.newest), fits(.delivered))
    if fitsNewest && fitsDelivered && !isOvertaken && top.memo.isSame(as: node.newest)
      && top.memo.isSame(as: node.delivered)
    {
      record(version, of: node)
      (node.settledNewest, node.settledAt) = (Node.Settled(on: version), graph.now)
      node.settledDelivered = node.settledNewest
      node.isConstant = top.memo.lend { $0.hasOnlyConstantInputs }
    } else {
      store(version, of: node, fitsNewest: fitsNewest, fitsDelivered: fitsDelivered)
    }

    dropReads(from: top.start)
    top = frames.removeLast()
    reads.append((version.stamp, .passRetained(version)))
    node.evaluations &-= 1
    if node.evaluations == 0 && node.retired != nil {
      for memo in node.retired.take()! { garbage.append(memo) }
    }
  }

  @inline(__always) private func compute(_ node: Derivation) -> Version {
    let start = top.start
    dropReads(from: start &+ node.fixedInputs)
    top.run = graph.tick()
    let spare = node.spare.take()
    graph.lock.unlock()
    // What a `deinit` reads is no input.
    if !garbage.isEmpty { GraphThread.current.outsideEvaluation(garbage.removeAll) }
    let version = node.compute(Inputs(reads: .passUnretained(reads), start: start), reusing: spare)
    graph.lock.lock()
    node.lastStamp &+= 1
    version.stamp = node.lastStamp
    if readCount < inputCount { replaceMemo(keeping: readCount) }
    return version
  }

  private func cutOff(_ version: consuming Version, against before: Version, of node: Derivation)
    -> Version
  {
    guard before !== version else { return version }
    if !before.isPlain { garbage.append(before) }
    var isSame = false
    graph.lock.unlock()
    // What the comparison reads is no input.
    GraphThread.current.outsideEvaluation { isSame = node.isSame(before, version) }
    graph.lock.lock()
    guard isSame else { return version }
    recycle(version, of: node)
    return before
  }

  /// Another thread has settled the node meanwhile. If from the same inputs, its result stands.
  private func firstResult(of node: Derivation, or version: Version) -> Version {
    let first = node.memo(in: view)
    guard first.lend({ $0.reads.count }) == readCount, hasSameInputs(first), agrees(first) else {
      return version
    }
    garbage.append(version)
    return first.takeUnretainedValue().version!
  }

  /// Records the result in each view whose inputs it was computed from, when the two may differ.
  @inline(never)
  private func store(_ version: Version, of node: Derivation, fitsNewest: Bool, fitsDelivered: Bool)
  {
    // Whether an edit is a change is judged against what was delivered, so a reader keeps that.
    // Nor may it make a settled node stale there, since its dependents would not hear of that.
    let readerMayTake =
      node.hasWaitingEdit
      ? fitsDelivered && node.newest === node.delivered
      : fitsDelivered || node.settledDelivered.isStale
    let takesDelivered = view == .delivered ? fitsDelivered : fitsNewest && readerMayTake
    if isOvertaken || !(view == .newest ? fitsNewest : fitsDelivered) {
      isOvertaken = true
      let old = kept.updateValue((node, version), forKey: ObjectIdentifier(node))
      if let old { garbage.append(old.version) }
    }
    guard fitsNewest || takesDelivered, !node.isDiscarded else { return }

    let isNeededAsItIs =
      !fitsNewest && memo === node.newest || !takesDelivered && memo === node.delivered
    if isNeededAsItIs && (memo.version !== version || !agrees(top.memo)) {
      replaceMemo(keeping: readCount)
    }
    record(version, of: node)
    if fitsNewest {
      if node.newest !== memo { garbage.append(node.retire(exchange(&node.newest, with: memo))) }
      (node.settledNewest, node.settledAt) = (Node.Settled(on: version), graph.now)
    }
    if takesDelivered {
      if node.delivered !== memo {
        garbage.append(node.retire(exchange(&node.delivered, with: memo)))
      }
      node.settledDelivered = fitsDelivered ? Node.Settled(on: version) : .stale
    }
    if fitsNewest && takesDelivered && fitsDelivered {
      node.isConstant = memo.hasOnlyConstantInputs
    }
  }

  /// Writes the result, and what it was computed from, into the top frame's memo.
  @inline(__always) private func record(_ version: Version, of node: Derivation) {
    let (start, count) = (top.start, readCount)
    top.memo.lend { memo in
      for index in 0..<count { memo.reads[index].stamp = reads[start &+ index].stamp }
      if let old = exchange(&memo.version, with: version) { recycle(old, of: node) }
    }
  }

  @inline(__always) private func fits(_ view: Node.View) -> Bool {
    let (start, count) = (top.start, readCount)
    return top.memo.lend { memo in
      for index in 0..<count
      where memo.reads[index].input.lend({ $0.settled(in: view).stamp })
        != reads[start &+ index].stamp
      { return false }
      return true
    }
  }

  // MARK: Letting go

  /// The new memo counts as retired, so that it lives on if the node never takes it.
  private func replaceMemo(keeping count: Int) {
    let new = top.node.takeUnretainedValue().retire(Memo(like: memo, count: count))
    (top.memo, top.isMemoNew) = (.passUnretained(new), true)
  }

  @inline(__always) private func dropReads(from start: Int) {
    while reads.count > start {
      let version = reads.removeLast().version
      if version.lend({ $0.isPlain }) {
        version.release()
      } else {
        garbage.append(version.takeRetainedValue())
      }
    }
  }

  @inline(__always) private func recycle(_ version: consuming Version, of node: Derivation) {
    var version = consume version
    if version.isPlain && node.spare == nil && Version.isUnshared(&version) {
      node.spare = version
    } else {
      garbage.append(version)
    }
  }
}
