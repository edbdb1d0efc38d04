/// Counts live subscriptions by the file and line that made them.
package final class Census: Sendable {
  struct Origin: Hashable {
    let fileID: String
    let line: UInt
  }

  /// One subscription's place in the count. Only the subscription holds it, so it also goes when
  /// that is freed without ending.
  private final class Entry {
    private let origin: Origin
    private var censuses: [Census]

    init(_ origin: Origin, in censuses: [Census]) {
      self.origin = origin
      self.censuses = censuses
      for census in censuses { census.add(1, at: origin) }
    }

    deinit { withdraw() }

    func withdraw() {
      while let census = censuses.popLast() { census.add(-1, at: origin) }
    }
  }

  package static let ambient = Ambient<Census>()

  private let state = Locked<[Origin: Int]>([:])

  package init() {}

  var counts: [Origin: Int] { state.withLock { $0 } }

  /// Counts `subscription` in each census that watches the caller, for as long as it lives.
  @inline(never)
  static func enter(_ subscription: Subscription, fileID: StaticString, line: UInt) {
    let censuses = ambient.observers
    guard !censuses.isEmpty else { return }
    subscription.addCleanUp(Entry(Origin(fileID: "\(fileID)", line: line), in: censuses).withdraw)
  }

  private func add(_ change: Int, at origin: Origin) {
    state.withLock { counts in
      let count = counts[origin, default: 0] + change
      counts[origin] = count == 0 ? nil : count
    }
  }
}
