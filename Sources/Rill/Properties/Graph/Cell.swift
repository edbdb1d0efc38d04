import Synchronization

/// A property that stores its value.
///
/// Subscriptions and derivations hold this, and not whoever writes to it. The writer calls `abandon`
/// when it is freed. While nothing but subscribers depends on it, it stays outside the graph, and
/// sends its values by itself.
///
/// Safe to share: its versions change under `lock`, and in the graph under the graph's lock as well.
/// Only a batch changes them under the graph's lock alone, and then the cell has drafts.
class Cell: Node, @unchecked Sendable {
  /// What watchers have been told, if edits are waiting.
  private final var delivered: Version?
  // Unchecked access is safe because none lasts over a user's code (workloads `state-write` and
  // `state-batch`).
  @exclusivity(unchecked) final var newest: Version
  /// The writes of open batches, and the places of those that wait to write.
  @exclusivity(unchecked) final var drafts: [Draft] = []
  /// Has the subscribers as its members. It is made for the first of them, under both locks.
  final var broadcaster: Broadcaster?
  /// For a layer above the graph. The cell's lock guards it.
  final var attachment: AnyObject?

  final let lock = Lock()
  /// The thread that is inside the closure of `modify`, or zero.
  final let modifier = Atomic<UInt>(0)
  /// False from the call of `abandon`, which may take effect later.
  final let hasWriter = Atomic<Bool>(true)
  private final let membership = Atomic<Bool>(false)
  private final let draftFlag = Atomic<Bool>(false)
  /// Ends when the subscribers are let go. The graph's lock guards these three.
  private final var bindings: Subscription?
  private(set) final var isAbandoned = false
  final var readingCount = 0

  init(_ version: Version) {
    newest = version
    super.init(isCell: true)
  }

  /// It changes under both locks. With neither it is a hint.
  @inline(__always) final var isInGraph: Bool { membership.load(ordering: .relaxed) }

  /// While it is false, the cell's lock is enough to read `newest`.
  @inline(__always) final var hasDrafts: Bool {
    get { draftFlag.load(ordering: .acquiring) }
    set { draftFlag.store(newValue, ordering: .releasing) }
  }

  /// Whether this thread is inside the closure of the cell's `modify`.
  @inline(__always) final var isInModify: Bool {
    let thread = modifier.load(ordering: .relaxed)
    return thread != 0 && thread == CurrentThread.id
  }

  /// Takes the cell's lock.
  @inline(__always) final func enter() {
    if isInModify {
      // Not `precondition`, whose message an optimised build drops.
      fatalError(
        "modify: change must not use the property itself, nor may a deinit or a handler that it sets off; "
          + "use the value it is given, and return what it removes")
    }
    lock.lock()
  }

  // MARK: With no lock held

  /// Calls `body`, under the cell's lock, with the version that this thread sees.
  @inline(__always) final func withCurrentVersion<Result>(_ body: (Version) -> Result) -> Result {
    enter()
    guard hasDrafts else {
      defer { lock.unlock() }
      return borrow(newest, body)
    }
    let version = versionAmongDrafts()
    // A batch may replace that one meanwhile, and it must not be freed under the lock.
    defer { withExtendedLifetime(version) { lock.unlock() } }
    return body(version)
  }

  /// Out of line, so that a read without drafts stays short (workload `state-read`).
  @inline(never) private final func versionAmongDrafts() -> Version {
    Graph.shared.lock.withLock { version(in: GraphThread.current.batch) }
  }

  override final func peek(on _: GraphThread) -> Version { withCurrentVersion { $0 } }

  override final func start(_ watcher: Watcher, on thread: GraphThread) -> Version {
    enter()
    thread.graph.lock.lock()
    watcher.join(at: thread.graph.tick())
    let version = version(in: thread.batch)
    watcher.begin(with: version)
    if isConstant { dismissWatchers(on: thread) }
    thread.graph.lock.unlock()
    lock.unlock()
    thread.tidyUp()
    return version
  }

  /// Waits for a `modify` that is under way, joins the graph, and keeps the graph's lock.
  final func joinGraphAndLock() {
    enter()
    Graph.shared.lock.lock()
    joinGraph()
    lock.unlock()
  }

  /// Disposes `binding` when the cell is abandoned. It does not hold the binding.
  final func endWhenAbandoned(_ binding: Subscription) {
    let lifespan = Graph.shared.lock.withLock {
      bindings = bindings ?? Subscription()
      return bindings!
    }
    let listener = lifespan.listenForEnd { [weak binding] in binding?.dispose() }
    binding.addCleanUp(listener.dispose)
  }

  /// Says that nothing can write to the cell any more, but for links that bring it this batch's writes.
  final func abandon() {
    hasWriter.store(false, ordering: .relaxed)
    GraphThread.withCurrent { thread in
      if thread.batch != nil && thread.graph.lock.withLock({ bindings != nil }) {
        return Batch.afterCommit(abandon)
      }
      thread.graph.lock.withLock {
        isAbandoned = true
        freezeIfAbandoned(on: thread)
      }
      thread.tidyUp()
    }
  }

  /// Lets go of the subscribers, and of those to come, without an event, and ends the bindings.
  final func abandonSubscribers() {
    let (broadcaster, bindings) = Graph.shared.lock.withLock { (self.broadcaster, self.bindings) }
    broadcaster?.abandon()
    bindings?.dispose()
  }

  // MARK: Under both locks

  @inline(__always) final func joinGraph() { if !isInGraph { becomeMember() } }

  private final func becomeMember() {
    membership.store(true, ordering: .relaxed)
    stamp(newest, isByClosure: false)
    newest.label = nil
    settle()
  }

  @inline(__always) final func stamp(_ version: Version, isByClosure: Bool) {
    version.stamp = Graph.shared.tick()
    if !isByClosure { version.editStamp = version.stamp }
  }

  /// Returns whether it has left.
  @inline(__always) final func leaveGraphIfIdle() -> Bool {
    guard dependents.isEmpty, readingCount == 0, !hasDrafts, activeWave == nil else {
      return false
    }
    membership.store(false, ordering: .relaxed)
    (settledNewest, settledDelivered) = (nil, nil)
    return true
  }

  // MARK: Under the graph's lock

  final func version(in batch: Batch?) -> Version { batch.flatMap(draft(of:)) ?? newest }

  final var hasUnheardEdits: Bool { hasDrafts || activeWave != nil }

  /// Unless a batch has yet to write to it.
  final func freezeIfAbandoned(on thread: GraphThread) {
    if isAbandoned && !hasDrafts && !isConstant { freeze(on: thread) }
  }

  final var hasSubscriptions: Bool { broadcaster != nil || bindings != nil }

  /// Call before `newest` changes. An edit that has to wait leaves the delivered view as it is.
  @inline(__always) final func keepDeliveredView(_ mustWait: Bool, on thread: GraphThread) {
    if mustWait {
      delivered = delivered ?? newest
    } else if delivered != nil {
      recycle(delivered.take()!, on: thread)
    }
  }

  /// Moves the delivered view on to `version`.
  final func deliver(_ version: Version, on thread: GraphThread) {
    guard let old = delivered, old.stamp < version.stamp else { return }
    thread.discard(old)
    delivered = version === newest ? nil : version
    settle()
  }

  @inline(__always) final func settle() {
    settledNewest = .passUnretained(newest)
    settledDelivered = delivered == nil ? settledNewest : .passUnretained(delivered!)
  }
}

/// A cell with its type.
final class Variable<Value: Sendable>: Cell, @unchecked Sendable {  // Safe: as a `Cell` is.
  init(_ initial: Value) { super.init(Stored(initial)) }

  /// A closure that is being evaluated follows the read, and else Observation does.
  @inline(__always) func read(of owner: AnyObject?) -> Value {
    if let version = trackedVersion(of: owner) { return version.value(as: Value.self) }
    return withCurrentVersion { $0.value(as: Value.self) }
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
    var other = value
    replace { $0.withStored { (stored: Stored<Value>) in swap(&stored.value, &other) } }
    withExtendedLifetime(other) {}
  }
}

extension Cell {
  @inline(never) fileprivate final func trackedVersion(of owner: AnyObject?) -> Version? {
    GraphThread.withCurrent { trackedVersion(of: owner, on: $0) }
  }
}
