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
    let version: Version
    fileprivate var turn: Gate.Turn?
    fileprivate var reading: Reading?
    fileprivate var wave: Wave?
  }

  @exclusivity(unchecked) private(set) final var newest: Version
  /// What derivations have been told, if edits are waiting.
  @exclusivity(unchecked) private final var delivered: Version?
  @exclusivity(unchecked) private final var isInGraph = false
  /// A batch has changed the value, and subscribers have not been sent it.
  @exclusivity(unchecked) private final var hasUnsentChange = false
  /// The read of the present value that Observation is tracking.
  @exclusivity(unchecked) private final var reading: Reading?
  /// Nil until the cell, or a field of it, is linked.
  @exclusivity(unchecked) private(set) final var wholeSide: Side?
  /// When the value was last changed other than by a link of a field.
  private(set) final var wholeEditTime: Int64 = 0

  private final let lock = Lock()
  /// The thread that is inside the closure of `modify`, or zero.
  private final let modifier = Atomic<UInt>(0)
  private final let broadcaster: Broadcaster
  /// The edit whose value is being sent. It belongs to the owner of the broadcaster's gate.
  @exclusivity(unchecked) fileprivate private(set) final var sending: (stamp: Int64, tag: EditTag) =
    (0, EditTag())
  private final var bindings: Subscription?
  private final var isAbandoned = false

  fileprivate init(_ version: Version, of valueType: Any.Type) {
    broadcaster = Broadcaster(of: valueType)
    newest = version
    super.init(isCell: true)
  }

  /// Takes the cell's lock.
  @inline(__always) final func withLock<Result>(_ body: () -> Result) -> Result {
    enter()
    defer { lock.unlock() }
    return body()
  }

  @inline(__always) private final func enter() {
    let thread = modifier.load(ordering: .relaxed)
    if thread != 0 && thread == CurrentThread.id {
      // Not `precondition`, whose message an optimised build drops.
      fatalError("modify: change must not use the property itself; use the value it is given")
    }
    lock.lock()
  }

  // MARK: For the graph, under its lock

  final var deliveredTag: EditTag { (delivered ?? newest).tags.part }

  /// Moves the delivered view on to `version`, and returns the one that it had.
  final func deliver(_ version: Version) -> Version? {
    guard let old = delivered, old.stamp < version.stamp else { return nil }
    delivered = version === newest ? nil : version
    settle()
    return old
  }

  private final func settle() {
    settledNewest = borrow(newest, Settled.init)
    settledDelivered = delivered == nil ? settledNewest : Settled(on: delivered!)
  }

  // MARK: With no lock held

  /// Makes writes tell the graph from now on, and waits for a `modify` that is under way.
  final func joinGraph() {
    withLock {
      Graph.shared.lock.withLock {
        isInGraph = true
        settle()
      }
    }
  }

  /// Adds a subscriber, and returns the current version, which it has to be sent first.
  ///
  /// `member` is told the stamp of that version, and whether a batch has yet to send it.
  @inline(__always) fileprivate final func join(
    _ member: (_ stamp: Int64, _ isUnsent: Bool) -> Stage
  )
    -> Version
  {
    withLock {
      broadcaster.add(member(newest.stamp, hasUnsentChange))
      return newest
    }
  }

  /// Ends a batch's changes to this cell. Nil if they have been sent with another thread's edit.
  final func commitBatch() -> Commit? {
    withLock {
      guard exchange(&hasUnsentChange, with: false) else { return nil }
      return Commit(version: newest, turn: takeTurn())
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
    broadcaster.abandon()
    for node in frozen { node.abandonSubscribers() }
    bindings?.dispose()
  }

  // MARK: Reading and writing

  /// Calls `body` with the current version. A closure that is being evaluated follows the read, and
  /// else Observation does.
  @inline(__always) fileprivate final func read<Result>(
    of owner: AnyObject?, _ body: (Version) -> Result
  ) -> Result {
    if let version = trackedVersion(of: owner) { return body(version) }
    enter()
    let result = borrow(newest, body)
    lock.unlock()
    return result
  }

  /// Changes the value under the cell's lock, unless `admit` returns nil.
  ///
  /// `admit` runs under that lock too. It returns the tag of an edit that a link has brought, or an
  /// empty one for a new edit.
  @inline(__always)
  final func commit(on thread: GraphThread, admit: () -> EditTag?, change: (Version) -> Void)
    -> Commit?
  {
    enter()
    guard let tag = admit() else {
      lock.unlock()
      return nil
    }
    var replaced: [Version]?
    let wave = isInGraph ? beginVersionInGraph(tagged: tag, on: thread, &replaced) : nil
    if wave == nil { beginVersion(tagged: tag, &replaced) }
    var commit = Commit(version: newest, wave: wave)
    modifier.store(CurrentThread.id, ordering: .relaxed)
    change(commit.version)
    modifier.store(0, ordering: .relaxed)
    commit.version.isBeingWritten.store(false, ordering: .releasing)

    hasUnsentChange = thread.batch != nil
    if hasUnsentChange {
      thread.batch?.add(self, outdating: reading.take())
    } else {
      if reading != nil { commit.reading = reading.take() }
      commit.turn = takeTurn()
    }
    lock.unlock()
    if replaced != nil { withExtendedLifetime(replaced.take()) {} }
    return commit
  }

  /// Tells observers and subscribers. Call it with no lock held.
  @inline(__always) final func publish(_ commit: Commit, on thread: GraphThread) {
    thread.outsideEvaluation {
      commit.reading?.notify()
      borrow(broadcaster.gate) { $0.take(commit.turn) { send(commit.version) } }
      commit.wave?.run(on: thread)
    }
  }

  /// An edit that concerns only the cell's own subscribers, and finds their gate free, needs none of
  /// `commit` (workload `state-write`). If this returns true, the caller owns the gate, has to change
  /// the value in place, and must call `sendAlone`.
  @inline(__always) fileprivate final func beginAlone() -> Bool {
    guard GraphThread.withCurrent({ $0.batch == nil && $0.evaluation == nil }) else { return false }
    enter()
    guard !isInGraph, wholeSide == nil, reading == nil, !hasUnsentChange,
      Version.isUnshared(&newest), borrow(broadcaster.gate, { $0.tryEnter() })
    else {
      lock.unlock()
      return false
    }
    sending.stamp = borrow(newest) { version in
      version.stamp &+= 1
      return version.stamp
    }
    return true
  }

  @inline(__always) fileprivate final func sendAlone<Value>(_ value: Value) {
    lock.unlock()
    broadcaster.deliver(typed: value)
    borrow(broadcaster.gate) { $0.leave() }
  }

  /// Commits and publishes.
  final func editVersion(admit: () -> EditTag?, change: (Version) -> Void) {
    GraphThread.withCurrent { thread in
      if let commit = commit(on: thread, admit: admit, change: change) {
        publish(commit, on: thread)
      }
    }
  }

  // MARK: Inside

  /// Nil if nothing follows the read.
  @inline(never) private final func trackedVersion(of owner: AnyObject?) -> Version? {
    GraphThread.withCurrent { thread in
      if let evaluation = thread.evaluation {
        return evaluation.lend { $0.read(self, of: owner) }
      }
      guard withNotifier({ $0.isTracking(on: thread) }) else { return nil }
      let (version, tracked) = withLock {
        reading = reading ?? Reading(of: withNotifier { $0 })
        return (newest, reading!)
      }
      tracked.track()
      return version
    }
  }

  /// Call under the cell's lock, which keeps turns in the order of the edits.
  @inline(__always) private final func takeTurn() -> Gate.Turn? {
    borrow(broadcaster.gate) { gate in
      gate.tryEnter() ? .now : gate.commit { { [newest] in self.send(newest) } }
    }
  }

  @inline(__always) private final func send(_ version: Version) {
    sending = (version.stamp, version.tags.whole)
    version.finishReading()
    version.deliver(to: broadcaster)
  }

  private final func beginVersionInGraph(
    tagged tag: EditTag, on thread: GraphThread, _ replaced: inout [Version]?
  ) -> Wave {
    Graph.shared.lock.withLock {
      Wave.write(self, isBatched: thread.batch != nil, on: thread) { mustWait in
        if mustWait {
          delivered = delivered ?? newest
        } else if let old = delivered.take() {
          replaced = [old]
        }
        beginVersion(tagged: tag, &replaced)
        newest.isBeingWritten.store(true, ordering: .relaxed)
        settle()
      }
    }
  }

  /// Makes `newest` a version that nothing else holds.
  @inline(__always) private final func beginVersion(
    tagged tag: EditTag, _ replaced: inout [Version]?
  ) {
    let stamp = newest.stamp &+ 1
    if !Version.isUnshared(&newest) {
      replaced = (replaced ?? []) + [exchange(&newest, with: newest.copy())]
    }
    newest.stamp = stamp
    if let wholeSide { newest.tags = tags(for: tag, on: wholeSide) }
  }

  private final func tags(for admitted: EditTag, on side: Side) -> (whole: EditTag, part: EditTag) {
    let isOfField = admitted.time != 0 && admitted.time != side.tag.time
    let part = admitted.time == 0 ? .newEdit() : admitted
    // To the links of the whole value, a field's edit has to be the newest.
    let whole = part.time < side.tag.time ? .newEdit() : part
    if !isOfField { wholeEditTime = part.time }
    side.notice(whole)
    return (whole, part)
  }
}

/// A cell with its type.
final class Variable<Value: Sendable>: Cell, @unchecked Sendable {  // Safe: as a `Cell` is.
  init(_ initial: Value) { super.init(Stored(initial), of: Value.self) }

  @inline(__always) func read(of owner: AnyObject?) -> Value {
    read(of: owner) { $0.value(as: Value.self) }
  }

  @inline(__always) func set(_ value: Value) {
    guard beginAlone() else { return setInFull(value) }
    guard !_isPOD(Value.self) else {
      store(value)
      return sendAlone(value)
    }
    // The old value is freed outside the lock.
    let old = newest.value(as: Value.self)
    store(value)
    sendAlone(value)
    withExtendedLifetime(old) {}
  }

  @inline(__always) private func store(_ value: Value) {
    borrow(newest) { $0.withStored { (stored: Stored<Value>) in stored.value = value } }
  }

  private func setInFull(_ value: Value) {
    guard _isPOD(Value.self) else { return replace(with: value) }
    edit(admit: { EditTag() }, change: { $0 = value })
  }

  /// Sends the current value to `stage`, and then each later one. It keeps `owner` alive.
  func follow(_ stage: Stage, of owner: AnyObject?) {
    let catchUp = CatchUp(stage, of: Value.self)
    let current = join { stamp, isUnsent in
      guard isUnsent || owner != nil else { return catchUp.stage }
      return member(of: catchUp, after: stamp) { value, _ in
        withExtendedLifetime(owner) { catchUp.stage.send(typed: value) }
      }
    }
    GraphThread.current.outsideEvaluation { catchUp.finish { current.send(to: stage) } }
  }

  /// The same, with the tag of each later value.
  func followEdits(_ sink: Sink<(value: Value, tag: EditTag?), Never>) {
    let catchUp = CatchUp(sink.stage, of: (value: Value, tag: EditTag?).self)
    let current = join { stamp, _ in
      member(of: catchUp, after: stamp) {
        catchUp.stage.send(typed: (value: $0, tag: Optional($1)))
      }
    }
    catchUp.finish { sink.send((current.value(as: Value.self), nil)) }
  }

  /// A stage that gives `send` each value that is newer than `stamp`.
  private func member(
    of catchUp: CatchUp, after stamp: Int64, _ send: @escaping (Value, EditTag) -> Void
  ) -> Stage {
    let step = Step { [self] (value: Value, _) in
      if sending.stamp > stamp { send(value, sending.tag) }
    }
    return Stage(catchUp.stage.subscription, step: step, next: catchUp.stage)
  }
}
