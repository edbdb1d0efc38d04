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
  @exclusivity(unchecked) final var isNewestStale = true
  @exclusivity(unchecked) final var isDeliveredStale = true
  /// An edit that reaches it waits, so a reader must leave `delivered` as it is.
  @exclusivity(unchecked) final var hasWaitingEdit = false
  /// When a write last reached it, and the last walk that did.
  @exclusivity(unchecked) final var writtenAt: Int64 = 0
  @exclusivity(unchecked) final var walk: Int64 = 0
  /// How many threads are evaluating it.
  @exclusivity(unchecked) final var evaluations = 0
  @exclusivity(unchecked) final var lastStamp: Int64 = 0
  /// An old version of a plain value, to be used again so that an edit allocates nothing.
  @exclusivity(unchecked) final var spare: Version?

  @exclusivity(unchecked) final var subscribers = 0
  /// Reads that Observation is tracking.
  @exclusivity(unchecked) final var readings: [Reading] = []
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
  final var isWatched: Bool { subscribers > 0 || !readings.isEmpty }

  /// Whether its values hold no references, so that keeping an old one does no harm.
  var isPlain: Bool { false }

  /// Runs the closure, with no lock held. The result may be `spare`.
  func compute(_ inputs: Evaluation.Inputs, reusing spare: __owned Version?) -> Version {
    Version()
  }

  /// Runs the comparison of a derivation that cuts off, with no lock held.
  func isSame(_ old: Version, _ new: Version) -> Bool { false }

  @inline(__always) final func memo(in view: View) -> Memo { view == .newest ? newest : delivered }

  @inline(__always) final func isStale(in view: View) -> Bool {
    view == .newest ? isNewestStale : isDeliveredStale
  }

  final override func settledVersion(in view: View) -> Version? {
    isStale(in: view) ? nil : memo(in: view).version
  }

  final override func hasSettled(at stamp: Int64, in view: View) -> Bool {
    !isStale(in: view) && memo(in: view).version?.stamp == stamp
  }

  /// Takes it out of the graph, when its property is freed. A chain of any length is freed in a loop.
  static func discard(_ derivation: __owned Derivation) {
    let empty = Memo()
    var remains: (Derivation, Memo, Memo)? = Graph.shared.lock.withLock {
      derivation.isDiscarded = true
      let newest = exchange(&derivation.newest, with: empty)
      return (derivation, newest, exchange(&derivation.delivered, with: empty))
    }
    _ = consume derivation
    FlatRelease.release(&remains)
  }
}

/// A derivation with its type.
final class Formula<Value>: Derivation, @unchecked Sendable {  // Safe: it adds only constants.
  private let closure: (Evaluation.Inputs) -> Value
  private let comparison: ((Value, Value) -> Bool)?

  init(
    inputs: [Input], partOf whole: Cell? = nil, isSame: ((Value, Value) -> Bool)? = nil,
    _ closure: @escaping (Evaluation.Inputs) -> Value
  ) {
    (self.closure, comparison) = (closure, isSame)
    super.init(inputs: inputs, cutsOff: isSame != nil, partOf: whole)
  }

  override var isPlain: Bool { _isPOD(Value.self) }

  override func compute(_ inputs: Evaluation.Inputs, reusing spare: __owned Version?) -> Version {
    guard let spare else { return Stored(closure(inputs)) }
    // Safe: the spare is an earlier result of this method.
    unsafeDowncast(spare, to: Stored<Value>.self).value = closure(inputs)
    return spare
  }

  override func isSame(_ old: Version, _ new: Version) -> Bool {
    comparison?(old.value(as: Value.self), new.value(as: Value.self)) ?? false
  }
}
