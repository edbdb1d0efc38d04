/// A property whose value is computed from others. A kind of node overrides `compute`.
///
/// The inputs that it was made with are evaluated before that runs, in a loop. Those that it reads
/// by itself are found as it runs.
class Derivation: Node, @unchecked Sendable {  // Safe: as a `Node` is.
  /// An input, and the property that keeps it in the graph.
  typealias Input = (node: Node, owner: AnyObject?)

  /// What becomes of a result that the comparison calls the same as the one before.
  enum CutOff {
    case keepingNewer, keepingOlder
    /// As `keepingNewer`, but one that stores something else is hidden only from subscribers. It is
    /// for a comparison that the user has not asked for.
    case hidingEvent
  }

  /// How a result compares with the one before.
  enum Likeness {
    case same, different
    /// It is a change for closures, views and links, but no event.
    case equal
  }

  /// What a discarded derivation has for a memo. Safe: nothing is ever written to it.
  private nonisolated(unsafe) static let noMemo = Memo()

  final let fixedInputs: Int
  /// Nil if every result is a change. Otherwise `compute` is given the result before.
  final let cutOff: CutOff?
  final let holdsReferences: Bool

  // The memos are one object while the views agree.
  final var newest = Memo()
  final var delivered: Memo
  /// When it was last settled.
  final var settledAt: Int64 = 0
  /// How many evaluations are working on it, and the family of the one that came when none was.
  final var evaluations = 0
  final var firstEvaluator: Int64 = 0
  /// Memos that it no longer has, and that one of those may still be using.
  private final var retired: [Memo] = []
  private(set) final var hasRetiredMemos = false
  private(set) final var isDiscarded = false

  init(inputs: [Input], cutOff: CutOff?, holdsReferences: Bool) {
    (fixedInputs, self.cutOff, self.holdsReferences) = (inputs.count, cutOff, holdsReferences)
    delivered = newest
    super.init(isCell: false)
    Graph.shared.lock.withLock { for input in inputs { newest.add(input, to: self) } }
  }

  /// Makes the result, with no lock held. It may overwrite and return `spare`, which is an old
  /// result that nothing else holds. To return `inputs.previous` is no change.
  func compute(_ inputs: Evaluation.Inputs, reusing spare: __owned Version?) -> Version {
    fatalError("abstract")
  }

  /// Compares two results of a derivation that cuts off, with no lock held.
  func likeness(_ old: Version, _ new: Version) -> Likeness { .different }

  /// The current version. A closure that is being evaluated follows it, and else Observation does.
  @inline(__always) final func read(of owner: AnyObject) -> Version {
    GraphThread.withCurrent { trackedVersion(of: owner, on: $0) ?? peek(on: $0) }
  }

  override final func peek(on thread: GraphThread) -> Version {
    thread.graph.lock.lock()
    Batch.awaitHolder(of: self, on: thread)
    return Evaluation.resolveAndUnlock(self, in: .newest, on: thread) { _ in }.takeRetainedValue()
  }

  override final func start(_ watcher: Watcher, on thread: GraphThread) -> Version {
    thread.graph.lock.lock()
    Batch.awaitHolder(of: self, on: thread)
    // It is listed before the closure runs, so that a write meanwhile is not missed.
    watcher.join(at: thread.graph.tick())
    var snapshot: Snapshot?
    // Not nil: it needs the result.
    let version = Evaluation.resolve(self, in: .newest, needsResult: true, on: thread) {
      snapshot = $0
    }.unsafelyUnwrapped
    let isShared = settledNewest?.toOpaque() == version.toOpaque()
    let isDrafted = !isShared && thread.batch?.hasDraft(above: self, on: thread) == true
    // Beside a result of drafts, the edits that have overtaken it would show an older state.
    if isShared || isDrafted { watcher.since = thread.graph.now }
    version.lend(watcher.begin)
    // A result that is this thread's alone has to be checked against what everybody sees.
    if isDrafted {
      thread.batch?.suspend(watcher)
    } else if !isShared {
      thread.announce([Wave.Change(for: watcher, reachedThrough: snapshot)])
    }
    snapshot = nil
    if isConstant { dismissWatchers(on: thread) }
    thread.graph.lock.unlock()
    thread.tidyUp()
    return version.takeRetainedValue()
  }

  /// Takes it out of the graph, when its property is freed. A chain of any length is freed in a loop.
  static func discard(_ derivation: __owned Derivation) {
    var remains: (Derivation, Memo, Memo)? = Graph.shared.lock.withLock {
      derivation.isDiscarded = true
      (derivation.settledNewest, derivation.settledDelivered) = (nil, nil)
      // Only a watcher that does not keep the property, and so holds nothing, can be left.
      while derivation.watchers.popFirst() != nil {}
      let newest = derivation.retire(exchange(&derivation.newest, with: noMemo))
      return (derivation, newest, derivation.retire(exchange(&derivation.delivered, with: noMemo)))
    }
    _ = consume derivation
    FlatRelease.release(&remains)
  }

  // MARK: Under the graph's lock

  /// Safe under the graph's lock, and while an evaluation is counted, for which `retire` keeps it.
  @inline(__always) final func memo(in view: View) -> Unmanaged<Memo> {
    if view == .newest { .passUnretained(newest) } else { .passUnretained(delivered) }
  }

  final var hasResult: Bool { newest.version != nil || delivered.version != nil }

  /// Returns `memo`, which it no longer has, for the caller to free outside the lock.
  final func retire(_ memo: Memo) -> Memo {
    if evaluations > 0 {
      retired.append(memo)
      hasRetiredMemos = true
    }
    return memo
  }

  final func freeRetiredMemos(on thread: GraphThread) {
    while let memo = retired.popLast() { thread.discard(memo) }
    hasRetiredMemos = false
  }

  final func setMemo(_ memo: Memo, in view: View, on thread: GraphThread) {
    guard !self.memo(in: view).isSame(as: memo) else { return }
    thread.discard(
      retire(view == .newest ? exchange(&newest, with: memo) : exchange(&delivered, with: memo)))
  }

  /// Lets go of what one view kept for edits that are now over.
  final func uniteViews(on thread: GraphThread) {
    if settledDelivered == nil {
      setMemo(newest, in: .delivered, on: thread)
    } else if settledNewest == nil {
      setMemo(delivered, in: .newest, on: thread)
    }
  }

  /// Lets go of the result of a memo that is out of date. Returns whether that was the last one.
  final func freeResult(of outdated: ObjectIdentifier, on thread: GraphThread) -> Bool {
    let memo = outdated == ObjectIdentifier(newest) ? newest : delivered
    guard outdated == ObjectIdentifier(memo), memo.version != nil, settledDelivered == nil,
      !isLagging, evaluations == 0, !needsResultToCompare
    else { return false }
    recycle(memo.version.take()!, on: thread)
    return !hasResult
  }

  /// Whether somebody would notice if an equal result counted as a change.
  private final var needsResultToCompare: Bool {
    guard let cutOff else { return false }
    return cutOff == .keepingOlder || !watchers.isEmpty
      || !dependents.allSatisfy { !$0.dependent.hasResult }
  }
}

/// A derivation whose value a closure computes.
///
/// Safe to share: it adds only constants, whose closures are `@Sendable` or capture nothing mutable.
final class Formula<Value>: Derivation, @unchecked Sendable {
  private let closure: (Evaluation.Inputs) -> Value
  private let comparison: ((Value, Value) -> Bool)?

  init(
    inputs: [Input], isSame: ((Value, Value) -> Bool)? = nil, cutOff: CutOff = .keepingNewer,
    _ closure: @escaping (Evaluation.Inputs) -> Value
  ) {
    (self.closure, comparison) = (closure, isSame)
    super.init(
      inputs: inputs, cutOff: isSame == nil ? nil : cutOff, holdsReferences: !_isPOD(Value.self))
  }

  override func compute(_ inputs: Evaluation.Inputs, reusing spare: __owned Version?) -> Version {
    guard let spare else { return Stored(closure(inputs)) }
    let value = closure(inputs)
    // What the old value's `deinit` reads is no input.
    inputs.outsideClosure { spare.withStored { (stored: Stored<Value>) in stored.value = value } }
    return spare
  }

  override func likeness(_ old: Version, _ new: Version) -> Likeness {
    let (old, new) = (old.value(as: Value.self), new.value(as: Value.self))
    guard comparison?(old, new) == true else { return .different }
    return cutOff != .hidingEvent || storeTheSame(old, new) ? .same : .equal
  }
}
