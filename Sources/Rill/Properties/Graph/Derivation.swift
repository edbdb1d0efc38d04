/// A property whose value a closure computes from others.
///
/// The inputs that it was made with are evaluated before the closure runs, in a loop. Those that
/// the closure reads by itself are found as it runs.
class Derivation: Node, @unchecked Sendable {  // Safe: as a `Node` is.
  /// An input, and the property that keeps it in the graph.
  typealias Input = (node: Node, owner: AnyObject?)

  final let fixedInputs: Int
  /// Whether an equal result is no change.
  final let cutsOff: Bool
  /// For a field, the cell that it is a part of.
  final let whole: Cell?

  // The memos are one object while the views agree.
  @exclusivity(unchecked) final var newest = Memo()
  @exclusivity(unchecked) final var delivered: Memo
  /// An edit that reaches it waits, so a reader must leave `delivered` as it is.
  @exclusivity(unchecked) final var hasWaitingEdit = false
  /// When a write last reached it, and the last walk that did.
  @exclusivity(unchecked) final var writtenAt: Int64 = 0
  @exclusivity(unchecked) final var walk: Int64 = 0
  /// When it was last settled in the newest view.
  @exclusivity(unchecked) final var settledAt: Int64 = 0
  /// How many threads are evaluating it.
  @exclusivity(unchecked) final var evaluations = 0
  /// Memos that it no longer has, and that one of those threads may still be using.
  @exclusivity(unchecked) final var retired: [Memo]?
  @exclusivity(unchecked) final var lastStamp: Int64 = 0
  /// An old version of a plain value, to be used again so that an edit allocates nothing.
  @exclusivity(unchecked) final var spare: Version?

  /// Sends a `PropertyEvent` to each `Follower`. It is made for the first of them.
  @exclusivity(unchecked) final var broadcaster: Broadcaster?
  @exclusivity(unchecked) final var subscribers = 0
  /// Reads that Observation is tracking.
  final var readings: [Reading] = [] {
    didSet { isObserved = !readings.isEmpty }
  }
  @exclusivity(unchecked) private(set) final var isObserved = false
  /// The wave that has the right to send its events, while that has this ticket.
  @exclusivity(unchecked) final var wave: Wave?
  @exclusivity(unchecked) final var ticket: Int64 = 0
  @exclusivity(unchecked) private(set) final var isDiscarded = false

  fileprivate init(inputs: [Input], cutsOff: Bool, partOf whole: Cell?) {
    (fixedInputs, self.cutsOff, self.whole) = (inputs.count, cutsOff, whole)
    delivered = newest
    super.init(isCell: false)
    Graph.shared.lock.withLock {
      for input in inputs { newest.add(input.node, of: input.owner, to: self) }
    }
  }

  /// Whether an edit has to evaluate it, rather than leave that to the next reader.
  final var isWatched: Bool { subscribers > 0 || isObserved }

  /// Runs the closure, with no lock held. The result may be `spare`.
  func compute(_ inputs: Evaluation.Inputs, reusing spare: __owned Version?) -> Version {
    Version(isPlain: true)
  }

  /// Runs the comparison of a derivation that cuts off, with no lock held.
  func isSame(_ old: Version, _ new: Version) -> Bool { false }

  /// Safe under the graph's lock, and while an evaluation is counted, for which `retire` keeps it.
  @inline(__always) final func memo(in view: View) -> Unmanaged<Memo> {
    if view == .newest { .passUnretained(newest) } else { .passUnretained(delivered) }
  }

  /// Returns `memo`, which it no longer has, for the caller to free outside the lock.
  final func retire(_ memo: Memo) -> Memo {
    Graph.shared.readers.allSatisfy { reader in
      reader.pinIfOvertaken(memo)
      return true
    }
    if evaluations > 0 {
      if retired == nil { retired = [] }
      retired?.append(memo)
    }
    return memo
  }

  /// Lets go of the subscribers, and of those to come, without an event. Call it with no lock held.
  final func abandonSubscribers() { Graph.shared.lock.withLock { broadcaster }?.abandon() }

  /// Takes it out of the graph, when its property is freed. A chain of any length is freed in a loop.
  static func discard(_ derivation: __owned Derivation) {
    let empty = Memo()
    var remains: (Derivation, Memo, Memo)? = Graph.shared.lock.withLock {
      derivation.isDiscarded = true
      (derivation.settledNewest, derivation.settledDelivered) = (.stale, .stale)
      let (newest, delivered) = (derivation.newest, derivation.delivered)
      (derivation.newest, derivation.delivered) = (empty, empty)
      if derivation.evaluations > 0 {
        derivation.retired = (derivation.retired ?? []) + [newest, delivered]
      }
      return (derivation, newest, delivered)
    }
    _ = consume derivation
    FlatRelease.release(&remains)
  }
}

/// A derivation with its type.
///
/// Safe to share: it adds only constants, whose closures are `@Sendable` or capture nothing mutable.
final class Formula<Value>: Derivation, @unchecked Sendable {
  private let closure: (Evaluation.Inputs) -> Value
  private let comparison: ((Value, Value) -> Bool)?

  init(
    inputs: [Input], partOf whole: Cell? = nil, isSame: ((Value, Value) -> Bool)? = nil,
    _ closure: @escaping (Evaluation.Inputs) -> Value
  ) {
    (self.closure, comparison) = (closure, isSame)
    super.init(inputs: inputs, cutsOff: isSame != nil, partOf: whole)
  }

  override func compute(_ inputs: Evaluation.Inputs, reusing spare: __owned Version?) -> Version {
    guard let spare else { return Stored(closure(inputs)) }
    spare.withStored { (stored: Stored<Value>) in stored.value = closure(inputs) }
    return spare
  }

  override func isSame(_ old: Version, _ new: Version) -> Bool {
    comparison?(old.value(as: Value.self), new.value(as: Value.self)) ?? false
  }
}
