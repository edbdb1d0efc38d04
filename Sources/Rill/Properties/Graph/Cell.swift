import Synchronization

/// A property that stores its value.
///
/// Subscriptions and derivations hold this, and not whoever writes to it. The writer calls `abandon`
/// when it is freed.
///
/// Safe to share: `lock` guards the vars. Once the cell is in the graph, its versions change only
/// under the graph's lock as well, so either lock is enough to read them.
class Cell: Node, @unchecked Sendable {
  /// An edit that `value` reads back already. It has to be published, with no lock held.
  struct Commit {
    let cell: Cell
    let version: Version
    var turn: Gate.Turn?
    var reading: Reading?
    var wave: Wave?

    func publish(on thread: GraphThread = .current) {
      thread.outsideEvaluation {
        reading?.notify()
        cell.events.gate.take(turn) { cell.send(version) }
        wave?.run(on: thread)
      }
    }
  }

  @exclusivity(unchecked) fileprivate(set) final var newest: Version
  /// What derivations have been told, if edits are waiting.
  @exclusivity(unchecked) fileprivate final var delivered: Version?
  @exclusivity(unchecked) fileprivate final var isInGraph = false
  /// A batch has changed the value, and subscribers have not been sent it.
  @exclusivity(unchecked) fileprivate final var hasUnsentChange = false
  /// The read of the present value that Observation is tracking.
  @exclusivity(unchecked) fileprivate final var reading: Reading?
  /// Nil until the cell, or a field of it, is linked.
  @exclusivity(unchecked) private(set) final var wholeSide: Side?
  /// When the value was last changed other than by a link of a field.
  fileprivate(set) final var wholeEditTime: Int64 = 0

  fileprivate final let lock = Lock()
  /// The thread that is inside the closure of `modify`, or zero.
  fileprivate final let modifier = Atomic<UInt>(0)
  /// The broadcaster, which a cell always has.
  fileprivate final var events: Broadcaster { broadcaster }
  private final var bindings: Subscription?
  private final var isAbandoned = false

  fileprivate init(_ version: Version) {
    newest = version
    super.init(isCell: true)
  }

  /// Takes the cell's lock.
  @inline(__always) final func withLock<Result>(_ body: () -> Result) -> Result {
    enter()
    defer { lock.unlock() }
    return body()
  }

  @inline(__always) fileprivate final func enter() {
    let thread = modifier.load(ordering: .relaxed)
    if thread != 0 && thread == CurrentThread.id {
      // Not `precondition`, whose message an optimised build drops.
      fatalError("modify: change must not use the property itself; use the value it is given")
    }
    lock.lock()
  }

  // MARK: For the graph, under its lock

  final override func settledVersion(in view: View) -> Version? {
    view == .delivered ? delivered ?? newest : newest
  }

  final override func hasSettled(at stamp: Int64, in view: View) -> Bool {
    (view == .delivered ? delivered ?? newest : newest).stamp == stamp
  }

  /// If not, the reader has to call `joinGraph`, and ask again.
  @inline(__always) final func isReadable(_ kept: Version?, in view: View) -> Bool {
    isInGraph && !(kept ?? settledVersion(in: view)!).isBeingWritten.load(ordering: .acquiring)
  }

  final var deliveredTag: EditTag { (delivered ?? newest).tags.part }

  /// Moves the delivered view on to `version`, and returns the one that it had.
  final func deliver(_ version: Version) -> Version? {
    guard let old = delivered, old.stamp < version.stamp else { return nil }
    delivered = version === newest ? nil : version
    return old
  }

  // MARK: With no lock held

  /// Makes writes tell the graph from now on, and waits for a `modify` that is under way.
  final func joinGraph() { withLock { Graph.shared.lock.withLock { isInGraph = true } } }

  /// Sends the current value to `stage`, and then each later one.
  final func follow(_ follower: Follower) {
    follower.start(GraphThread.current) { join in
      withLock {
        join(events)
        return (newest, 0)
      }
    }
  }

  /// Ends a batch's changes to this cell. Nil if they have been sent with another thread's edit.
  final func commitBatch() -> Commit? {
    withLock {
      guard exchange(&hasUnsentChange, with: false) else { return nil }
      return Commit(cell: self, version: newest, turn: takeTurn())
    }
  }

  /// Makes the cell tag its edits from now on.
  final func tagEdits() { withLock { wholeSide = wholeSide ?? Side(isField: false) } }

  /// Call under the cell's lock.
  final var newestEditTime: Int64 { max(newest.tags.whole.base, wholeSide?.tag.base ?? 0) }

  /// Disposes `binding` when the cell is abandoned.
  final func endWhenAbandoned(_ binding: Subscription) {
    let lifespan = withLock {
      bindings = bindings ?? Subscription()
      return bindings!
    }
    let listener = lifespan.listenForEnd { [weak binding] in binding?.dispose() }
    binding.addCleanUp(listener.dispose)
  }

  /// Says that nothing can write to the cell any more.
  final func abandon() {
    withLock { isAbandoned = true }
    finishAbandoning()
  }

  /// Lets go of the subscribers, unless a batch has yet to send them something.
  final func finishAbandoning() {
    let remains: (Subscription?, [Derivation])? = withLock {
      guard isAbandoned && !hasUnsentChange else { return nil }
      guard isInGraph else {
        isConstant = true
        return (bindings, [])
      }
      return (bindings, Graph.shared.lock.withLock { Graph.shared.freeze(self) })
    }
    guard let (bindings, frozen) = remains else { return }
    events.abandon()
    for node in frozen { node.abandonSubscribers() }
    bindings?.dispose()
  }

  // MARK: Inside

  /// Call under the cell's lock.
  @inline(__always) fileprivate final func takeTurn() -> Gate.Turn? {
    events.gate.commit { [newest] in { self.send(newest) } }
  }

  @inline(__always) fileprivate final func send(_ version: Version) {
    let event = PropertyEvent(version: version, time: .max, tag: version.tags.whole)
    OpaqueValue.lend(event) { events.deliver($0) }
  }
}

/// A cell with its type.
final class Variable<Value: Sendable>: Cell, @unchecked Sendable {  // Safe: as a `Cell` is.
  init(_ initial: Value) { super.init(Stored(initial)) }

  /// The current value. A closure that is being evaluated follows it, and else Observation does.
  @inline(__always) func read(of owner: AnyObject?) -> Value {
    let thread = GraphThread.current
    if let evaluation = thread.evaluation { return evaluation.read(self, of: owner).value(as: Value.self) }
    guard notifier.isTracking(on: thread) else { return snapshot {} }
    var tracked: Reading?
    let value = snapshot {
      reading = reading ?? Reading(of: notifier)
      tracked = reading
    }
    tracked?.track()
    return value
  }

  @inline(__always) func snapshot(_ alongside: () -> Void) -> Value {
    enter()
    defer { lock.unlock() }
    alongside()
    return newest.value(as: Value.self)
  }

  /// Changes the value under the cell's lock, unless `admit` returns nil.
  ///
  /// `admit` runs under that lock too. It returns the tag of an edit that a link has brought, or an
  /// empty one for a new edit.
  @inline(__always)
  func commit(on thread: GraphThread, admit: () -> EditTag?, change: (inout Value) -> Void) -> Commit? {
    enter()
    guard let tag = admit() else {
      lock.unlock()
      return nil
    }
    let batch = thread.batch
    var (wave, replaced): (Wave?, (Version?, Version?)) = (nil, (nil, nil))
    if isInGraph {
      Graph.shared.lock.lock()
      wave = Wave.write(self, isBatched: batch != nil, on: thread) { mustWait in
        if mustWait { delivered = delivered ?? newest } else { replaced.0 = delivered.take() }
        replaced.1 = beginVersion(tagged: tag)
        newest.isBeingWritten.store(true, ordering: .relaxed)
      }
      Graph.shared.lock.unlock()
    } else {
      replaced.1 = beginVersion(tagged: tag)
    }
    let version = newest
    modifier.store(CurrentThread.id, ordering: .relaxed)
    change(&unsafeDowncast(version, to: Stored<Value>.self).value)
    modifier.store(0, ordering: .relaxed)
    version.isBeingWritten.store(false, ordering: .releasing)

    var commit = Commit(cell: self, version: version, reading: reading.take(), wave: wave)
    hasUnsentChange = batch != nil
    if let batch { batch.add(self, outdating: commit.reading.take()) } else { commit.turn = takeTurn() }
    lock.unlock()
    withExtendedLifetime(replaced) {}
    return commit
  }

  /// Makes `newest` a version that nothing else holds, and returns the one that it replaces.
  @inline(__always) private func beginVersion(tagged tag: EditTag) -> Version? {
    var replaced: Version?
    let stamp = newest.stamp &+ 1
    if !isKnownUniquelyReferenced(&newest) {
      let copy = Stored(newest.value(as: Value.self))
      replaced = exchange(&newest, with: copy)
    }
    newest.stamp = stamp
    if let wholeSide { newest.tags = tags(for: tag, on: wholeSide) }
    return replaced
  }

  private func tags(for admitted: EditTag, on side: Side) -> (whole: EditTag, part: EditTag) {
    let isOfField = admitted.time != 0 && admitted.time != side.tag.time
    let part = admitted.time == 0 ? .newEdit() : admitted
    // To the links of the whole value, a field's edit has to be the newest.
    let whole = part.time < side.tag.time ? .newEdit() : part
    if !isOfField { wholeEditTime = part.time }
    side.notice(whole)
    return (whole, part)
  }
}
