/// Brings a derivation up to date in one view, on one thread.
///
/// It checks the inputs of a stale node first, in a loop, and runs the closure only if the stamp of
/// one has changed. It never waits for another evaluation: two may compute the same result, and the
/// first stands. An edit that overtakes it hands it the old values, so it goes on as if the edit
/// came after it. Every method is called under the graph's lock, unless it says otherwise.
final class Evaluation {
  /// A derivation that is being checked, or whose closure is running.
  ///
  /// The references are safe because the frame below, or the caller, holds the node, and a node
  /// keeps the memos that it has had until its evaluations are over.
  struct Frame: BitwiseCopyable {
    let node: Unmanaged<Derivation>
    /// Its edges are the inputs that have been read, and those that are expected next.
    var memo: Unmanaged<Memo>
    var next: Unmanaged<Edge>?
    /// Where its inputs' versions begin in `reads`.
    let start: Int
    /// The time at which the closure began, or zero.
    var run: Int64 = 0
    /// The memo's result is not that of the inputs that have been read.
    var isChanged: Bool
    /// Somebody needs its result, and not only to know whether that has changed.
    let needsResult: Bool
    /// The closure has read something else than last time, and `memo` is being made for that.
    var isMemoNew = false
    var hasWritten = false
    var hasReadLocal = false
    /// The closure has run again to find out which of the properties that it made are shared.
    var hasRunAgain = false
    /// How many writes the closures had made when it began to check its inputs.
    var writes = 0

    /// What is below the first. Safe: its references are never followed.
    static func floor(needsResult: Bool) -> Frame {
      let nothing = UnsafeRawPointer(bitPattern: 8)!
      return Frame(
        node: .fromOpaque(nothing), memo: .fromOpaque(nothing), start: 0, isChanged: false,
        needsResult: needsResult)
    }
  }

  let graph = Graph.shared
  // Unchecked access is safe because one thread uses these, and holds no access over a call
  // (workload `state-chain`).
  /// The frame at work, and those below it.
  @exclusivity(unchecked) var top = Frame.floor(needsResult: true)
  @exclusivity(unchecked) var frames = Stack<Frame>()
  /// The versions that the frames have read, with one retain on each.
  @exclusivity(unchecked) var reads = Stack<Unmanaged<Version>>()
  private(set) var view = Node.View.newest
  private(set) var startedAt: Int64 = 0
  /// Nil while it sees what every thread does.
  var snapshot: Snapshot?
  /// The batch in which it began.
  private(set) var batch: Batch?
  private(set) var isOvertaken = false
  private var lastEdit: (time: Int64, concernsIt: Bool) = (0, false)
  /// How many writes its closures have made.
  var writes = 0
  /// That of the innermost closure which keeps one. Safe: `Inputs.logging` holds it for that long.
  @exclusivity(unchecked) var log: Unmanaged<ReadLog>?
  /// The cells that the closures which are running have made and read.
  var ownCells: [Cell] = []

  // Nil while it is not in use. Safe: the caller holds both for that long.
  private var target: Unmanaged<Derivation>?
  private var owner: Unmanaged<GraphThread>?
  /// An evaluation that `withoutTracking` starts has the family of the closure that it is in.
  private var family: Int64 = 0
  /// The nodes of its frames that another family was working on already.
  private var shared: Set<ObjectIdentifier> = []

  @inline(__always) var thread: GraphThread { owner.unsafelyUnwrapped.takeUnretainedValue() }
  @inline(__always) var memo: Memo { top.memo.takeUnretainedValue() }
  @inline(__always) var readCount: Int { reads.count &- top.start }

  /// Returns the version of `node` in `view`, retained. It lets go of the lock while closures run.
  ///
  /// `finish` runs under the lock, which is no longer held when this returns.
  @inline(__always) static func resolveAndUnlock(
    _ node: Derivation, in view: Node.View, on thread: GraphThread,
    finish: (Unmanaged<Version>) -> Void
  ) -> Unmanaged<Version> {
    let version = resolve(node, in: view, needsResult: true, on: thread).unsafelyUnwrapped
    finish(version)
    thread.graph.lock.unlock()
    thread.tidyUp()
    return version
  }

  /// The same, but it keeps the lock. Unless it `needsResult`, it returns nil as soon as `node` is
  /// sure to change, and so runs only the closures whose results may be cut off. `keep` is offered
  /// the snapshot, if it has needed one.
  @inline(__always) static func resolve(
    _ node: Derivation, in view: Node.View, needsResult: Bool, on thread: GraphThread,
    keep: (Snapshot) -> Void = { _ in }
  ) -> Unmanaged<Version>? {
    if thread.batch == nil, let version = node.settled(in: view) { return version.retain() }
    guard thread.evaluationDepth == 0 else {
      return Evaluation().run(node, in: view, needsResult: needsResult, on: thread, keep: keep)
    }
    return borrow(thread.evaluator) {
      $0.run(node, in: view, needsResult: needsResult, on: thread, keep: keep)
    }
  }

  private func run(
    _ node: Derivation, in view: Node.View, needsResult: Bool, on thread: GraphThread,
    keep: (Snapshot) -> Void
  ) -> Unmanaged<Version>? {
    (self.view, startedAt, top) = (view, graph.tick(), .floor(needsResult: needsResult))
    (target, owner) = (.passUnretained(node), .passUnretained(thread))
    family = thread.evaluation?.lend { $0.family } ?? startedAt
    if thread.batch != nil && view == .newest {
      (batch, snapshot) = (thread.batch, thread.batch?.snapshotIfWritten(on: thread))
    }
    let outer = (exchange(&thread.evaluation, with: .passUnretained(self)), thread.isTracking)
    (thread.isTracking, thread.evaluationDepth) = (true, thread.evaluationDepth &+ 1)
    graph.evaluations.append(.passUnretained(self))

    var version = version(of: node)
    while let missed = snapshot?.missed, !missed.isEmpty {
      version.map(release)
      beginAgain(keeping: missed)
      version = self.version(of: node)
    }

    // The last takes the place of this one.
    let last = graph.evaluations.removeLast()
    for index in 0..<graph.evaluations.count where graph.evaluations[index].isSame(as: self) {
      graph.evaluations[index] = last
    }
    (thread.evaluation, thread.isTracking) = outer
    thread.evaluationDepth &-= 1
    if snapshot != nil {
      keep(snapshot!)
      thread.discard(snapshot.take()!)
    }
    if batch != nil { batch = nil }
    (target, owner, isOvertaken) = (nil, nil, false)
    frames.removeAll()
    return version
  }

  /// It has needed old versions of `cells` that were gone. It holds their present ones from now on,
  /// so that this cannot happen again.
  @inline(never) private func beginAgain(keeping cells: [Cell]) {
    snapshot.take().map(thread.discard)
    (startedAt, isOvertaken) = (graph.tick(), false)
    snapshot = batch?.snapshotIfWritten(on: thread)
    overtake()
    for cell in cells {
      let version = knownVersion(of: cell).unsafelyUnwrapped
      snapshot?.keep(version.takeUnretainedValue(), of: cell)
      release(version)
    }
  }

  /// Takes the present version of a cell that is about to change, if that edit concerns it.
  func keep(_ cell: Cell, ifReachedBy walk: Walk) {
    if lastEdit.time != walk.time { lastEdit = (walk.time, isConcerned(by: walk)) }
    guard lastEdit.concernsIt, let version = cell.settled(in: view) else { return }
    snapshot?.keep(version.takeUnretainedValue(), of: cell)
  }

  /// The same for a cell that has been changed in place, so that its old version is gone.
  func lose(_ cell: Cell, ifReachedBy walk: Walk) {
    if view == .newest && isConcerned(by: walk) { snapshot?.lose(cell) }
  }

  /// An edit also concerns it if it has gone without an earlier one of the same cell.
  private func isConcerned(by walk: Walk) -> Bool {
    guard target?.lend({ $0.walk }) == walk.time || snapshot?.keepsOrigin(of: walk) == true else {
      return false
    }
    overtake()
    snapshot?.pinMemos(reachedBy: walk)
    return true
  }

  /// From now on it has a snapshot of its own.
  func overtake() {
    guard !exchange(&isOvertaken, with: true) else { return }
    if let batch, let shared = batch.snapshot, shared === snapshot {
      snapshot = Snapshot(copying: shared)
      batch.forEachDraft { snapshot?.keep($1, of: $0) }
    } else if snapshot == nil {
      snapshot = Snapshot(trustingUntil: startedAt)
    }
  }

  /// What its snapshot has for `node`.
  func snapshotVersion(of node: Node) -> Unmanaged<Version>? {
    snapshot?.version(of: node, in: view, draftsOf: isOvertaken ? nil : batch)
  }

  // MARK: Checking

  /// With one retain. Nil only if no frame needs a result.
  @inline(__always) func version(of node: Node) -> Unmanaged<Version>? {
    if let known = knownVersion(of: node) { return known }
    // Safe: the version of a cell is always known.
    return evaluate(unsafeDowncast(node, to: Derivation.self))
  }

  /// With one retain. Nil if `node` is a derivation that has to be evaluated first.
  @inline(__always) private func knownVersion(of node: Node) -> Unmanaged<Version>? {
    while true {
      let known = snapshot == nil ? node.settled(in: view) : snapshotVersion(of: node)
      guard node.isCell else { return known?.retain() }
      if let known, !known.lend({ $0.isBeingWritten.load(ordering: .acquiring) }) {
        return known.retain()
      }
      graph.lock.unlock()
      node.asCell { $0.joinGraphAndLock() }
    }
  }

  /// A closure that reads a stale property comes here again, so the rest of the work is kept out of
  /// this function's stack frame.
  private func evaluate(_ target: Derivation) -> Unmanaged<Version>? {
    let floor = frames.count
    var isValid = checkInputs(of: target, above: floor)
    while let wasValid = isValid {
      if let version = top.node.lend({ finish($0, isValid: wasValid) }) {
        guard pop(with: version, above: floor) else { return version }
      }
      isValid = checkInputs(of: nil, above: floor)
    }
    return nil
  }

  /// Goes on until the top frame has read all that it has to, and returns whether its memo is still
  /// valid. Nil if no result is needed.
  @inline(never) private func checkInputs(of first: Derivation?, above floor: Int) -> Bool? {
    if let first { push(first) }
    while true {
      while let edge = nextEdge() {
        let input = edge.lend { Unmanaged.passUnretained($0.input) }
        if let version = input.lend({ knownVersion(of: $0) }) {
          take(version)
        } else {
          input.lend { $0.asDerivation { push($0) } }
        }
      }
      if top.writes == writes { break }
      restart()
    }
    // Another thread may have rewritten the memo while it was being checked.
    let isValid = !top.isChanged && top.memo.lend { isComputedFromReads($0) }
    // Unless a closure is waiting for the result, none runs on versions that do not fit each other.
    let isInVain = snapshot != nil && floor == 0 && snapshot?.missed.isEmpty == false
    if !isInVain && (isValid || top.needsResult) { return isValid }
    while frames.count > floor { pop() }
    return nil
  }

  /// Gives the top frame's result to the frame below. Returns false if it is the caller's.
  @inline(never) private func pop(with version: Unmanaged<Version>, above floor: Int) -> Bool {
    pop()
    guard frames.count > floor else { return false }
    take(version)
    return true
  }

  /// The next input to check. After one that has changed, the closure might not read the rest.
  @inline(__always) private func nextEdge() -> Unmanaged<Edge>? {
    guard top.isChanged else { return top.next }
    return top.node.lend { node in
      if readCount < node.fixedInputs { return top.next }
      let hasOtherMemos = !top.memo.isSame(as: node.newest) || !top.memo.isSame(as: node.delivered)
      return hasOtherMemos && switchToMemoThatAgrees(of: node) ? top.next : nil
    }
  }

  /// Takes the version of the top frame's next input.
  @inline(__always) func take(_ version: Unmanaged<Version>) {
    reads.append(version)
    top.next.unsafelyUnwrapped.lend { edge in
      if !edge.agrees(with: version) { top.isChanged = true }
      top.next = edge.next
    }
  }

  /// Another view may have the result already.
  @inline(never) private func switchToMemoThatAgrees(of node: Derivation) -> Bool {
    for other in [node.newest, node.delivered] where !top.memo.isSame(as: other) {
      guard let rest = unreadEdges(of: other) else { continue }
      (top.memo, top.next, top.isChanged) = (.passUnretained(other), rest, false)
      return true
    }
    return false
  }

  @inline(__always) func isComputedFromReads(_ memo: Memo) -> Bool {
    if case .some(nil) = unreadEdges(of: memo) { true } else { false }
  }

  /// The rest of the edges of `other`, if it has a result that began with what has been read.
  @inline(__always) private func unreadEdges(of other: Memo) -> Unmanaged<Edge>?? {
    guard other.version != nil else { return nil }
    var (own, theirs) = (top.memo.lend { $0.first }, other.first)
    for index in top.start..<reads.count {
      guard let edge = theirs, edge.lend({ $0.agrees(with: reads[index]) }),
        edge.lend({ ObjectIdentifier($0.input) }) == own?.lend({ ObjectIdentifier($0.input) })
      else { return nil }
      (own, theirs) = (own?.lend { $0.next }, edge.lend { $0.next })
    }
    return .some(theirs)
  }

  // MARK: Frames

  @inline(__always) private func push(_ node: Derivation) {
    if node.evaluations == 0 { node.firstEvaluator = family } else { refuseCycle(through: node) }
    (node.evaluations, node.isDormant) = (node.evaluations &+ 1, false)
    let memo = currentMemo(of: node)
    frames.append(top)
    top = Frame(
      node: .passUnretained(node), memo: memo, next: memo.lend { $0.first }, start: reads.count,
      isChanged: memo.lend { $0.version == nil },
      needsResult: top.needsResult || node.cutOff != nil, writes: writes)
  }

  @inline(__always) func currentMemo(of node: Derivation) -> Unmanaged<Memo> {
    guard snapshot != nil, let own = snapshot?.memo(of: node) else { return node.memo(in: view) }
    return .passUnretained(own)
  }

  /// Checks the top frame's inputs again, since a closure may have written to them.
  func restart() {
    dropReads(from: top.start)
    top = Frame(
      node: top.node, memo: top.memo, next: memo.first, start: top.start,
      isChanged: memo.version == nil, needsResult: top.needsResult, hasRunAgain: top.hasRunAgain,
      writes: writes)
  }

  private func refuseCycle(through node: Derivation) {
    require(
      node.firstEvaluator != family && shared.insert(ObjectIdentifier(node)).inserted,
      "Property: a computed or derived property must not read itself")
  }

  @inline(__always) private func pop() {
    dropReads(from: top.start)
    exchange(&top, with: frames.removeLast()).node.lend { node in
      if node.firstEvaluator == family {
        node.firstEvaluator = 0
      } else {
        shared.remove(ObjectIdentifier(node))
      }
      node.evaluations &-= 1
      guard node.evaluations == 0 && node.hasRetiredMemos else { return }
      node.freeRetiredMemos(on: thread)
    }
  }

  @inline(__always) func dropReads(from start: Int) {
    while reads.count > start { release(reads.removeLast()) }
  }

  @inline(__always) func release(_ version: Unmanaged<Version>) {
    if version.lend({ $0.isPlain }) {
      version.release()
    } else {
      thread.discard(version.takeRetainedValue())
    }
  }

  /// Goes on with a memo that has only the inputs that have been read.
  @inline(never) func startOwnMemo() { replaceMemo(with: Memo(like: memo, count: readCount)) }

  /// The new memo counts as retired, so that it lives on if the node never takes it.
  func replaceMemo(with new: Memo) {
    top.memo = .passUnretained(top.node.takeUnretainedValue().retire(new))
    (top.next, top.isMemoNew) = (nil, true)
  }
}
