/// What all properties that depend on others share: a lock, a clock, and the walk that marks.
///
/// The lock is held for bookkeeping only, never while a closure or a handler runs, and nothing of
/// a user's is freed under it. A cell's lock is taken before it. Outside a batch, a cell that
/// nothing has been derived from never takes it.
final class Graph: @unchecked Sendable {  // Safe: `lock` guards the vars.
  static let shared = Graph()

  let lock = Lock()
  /// The evaluations of the newest view that are under way.
  @exclusivity(unchecked) var readers = LinkedList<Evaluation>()
  @exclusivity(unchecked) private(set) var now: Int64 = 0

  /// A number greater than any given before.
  @inline(__always) func tick() -> Int64 {
    now &+= 1
    return now
  }

  /// Adds what depends on `node`, however indirectly, to `found`: nearest first, and each once.
  /// The references are safe because each holds a retain, which the caller has to release.
  func collectDependents(of node: Node, walk: Int64, into found: RingBuffer<Unmanaged<Derivation>>)
  {
    var index = found.count
    visitDependents(of: node, walk: walk, into: found)
    while index < found.count {
      found[index].lend { visitDependents(of: $0, walk: walk, into: found) }
      index &+= 1
    }
  }

  /// Notes that `cell` can never change again, and nor can what depends only on such cells.
  ///
  /// Returns the derivations whose subscribers the caller has to let go of.
  func freeze(_ cell: Cell) -> [Derivation] {
    cell.isConstant = true
    guard !cell.dependents.isEmpty else { return [] }
    var (frozen, unvisited): ([Derivation], [Node]) = ([], [cell])
    while let node = unvisited.popLast() {
      for edge in node.dependents.all where !edge.dependent.isConstant {
        // One that is stale finds out when it is next evaluated.
        let dependent = edge.dependent
        guard !dependent.settledNewest.isStale, !dependent.settledDelivered.isStale,
          dependent.newest.hasOnlyConstantInputs
        else { continue }
        dependent.isConstant = true
        unvisited.append(dependent)
        if let wave = dependent.activeWave {
          wave.frozen.append(dependent)
        } else {
          frozen.append(dependent)
        }
      }
    }
    return frozen
  }

  @inline(__always)
  private func visitDependents(
    of node: Node, walk: Int64, into found: RingBuffer<Unmanaged<Derivation>>
  ) {
    node.dependents.allSatisfy { edge in
      if edge.dependent.walk != walk {
        edge.dependent.walk = walk
        found.append(.passRetained(edge.dependent))
      }
      return true
    }
  }
}

/// What one thread is doing with properties. Its fields are safe unchecked: no other thread has it.
final class GraphThread {
  private static let each = PerThread<GraphThread>()

  static var current: GraphThread { withCurrent { $0 } }

  @inline(__always) static func withCurrent<Result>(_ body: (GraphThread) -> Result) -> Result {
    each.withCurrent(orMake: GraphThread.init, body)
  }

  /// The evaluation whose closure is running, and which therefore has to hear of each read.
  /// Safe: it is set only while a method of that evaluation is on this thread's stack.
  @exclusivity(unchecked) var evaluation: Unmanaged<Evaluation>?
  @exclusivity(unchecked) var batch: Batch?
  /// See `Notifier`.
  @exclusivity(unchecked) var isProbeHeard = false
  var notifying: AnyObject?
  // These are used again and again, so that an edit allocates nothing.
  let evaluator = Evaluation()
  @exclusivity(unchecked) var spareWave: Wave?

  /// Runs handlers, whose reads are none of the closure that this thread may be inside.
  @inline(__always) func outsideEvaluation(_ body: () -> Void) {
    guard evaluation != nil else { return body() }
    let suspended = evaluation.take()
    body()
    evaluation = suspended
  }
}
