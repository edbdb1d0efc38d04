/// Finds what depends on some nodes, however indirectly: nearest first, and each once.
///
/// The graph's lock guards it. Its references are safe because nothing leaves the graph meanwhile.
final class Walk {
  /// The time at which it began.
  private(set) var time: Int64 = 0
  /// It has reached a node with watchers.
  private(set) var isWatched = false
  /// It has reached a node whose events a wave may be sending.
  private(set) var meetsWave = false
  /// It may have made a result stale that holds references.
  private(set) var mayFreeResults = false

  /// Unchecked access is safe because none lasts over a call (workload `state-chain`).
  @exclusivity(unchecked) private var reached = Stack<Unmanaged<Node>>()
  private var originCount = 0

  @inline(__always) func begin(at time: Int64) {
    (self.time, originCount) = (time, 0)
    (isWatched, meetsWave, mayFreeResults) = (false, false, false)
    reached.removeAll()
  }

  @inline(__always) func addOrigin(_ node: Node) {
    visit(node)
    originCount = reached.count
  }

  @inline(__always) func spread(includingDormant: Bool = false) {
    spread { _, edge in
      borrow(edge.dependent) { node in
        if node.isDormant ? node.hasResult : node.holdsReferences { mayFreeResults = true }
        return includingDormant || !node.isDormant
      }
    }
  }

  @inline(__always) func forEachNode(_ body: (Node) -> Void) {
    for index in 0..<reached.count { reached[index].lend { body($0) } }
  }

  @inline(__always) func forEachOrigin(_ body: (Node) -> Void) {
    for index in 0..<originCount { reached[index].lend { body($0) } }
  }

  /// Walks again from the origins, and lets go of the results that can never be current again.
  func freeStaleResults(on thread: GraphThread) {
    time = thread.graph.tick()
    reached.removeAll(after: originCount)
    forEachOrigin { $0.walk = time }
    spread { input, edge in
      borrow(edge.dependent) { node in
        guard node.settledNewest == nil else { return true }
        let isOutdated =
          input.settledNewest.map { !edge.agrees(with: $0) }
          ?? (!input.isCell && input.asDerivation { !$0.hasResult })
        return isOutdated && node.freeResult(of: edge.memo, on: thread)
      }
    }
  }

  @inline(__always) private func spread(along follows: (_ input: Node, Edge) -> Bool) {
    var index = 0
    while index < reached.count {
      reached[index].lend { node in
        _ = node.dependents.allSatisfy { edge in
          if follows(node, edge) { borrow(edge.dependent) { visit($0) } }
          return true
        }
      }
      index &+= 1
    }
  }

  @inline(__always) private func visit(_ node: Node) {
    guard node.walk != time else { return }
    node.walk = time
    if !node.watchers.isEmpty { isWatched = true }
    if node.isClaimed { meetsWave = true }
    reached.append(.passUnretained(node))
  }
}
