import Rill
import Testing

extension Stress {
  /// A random graph of properties that several threads write, batch, read and subscribe to.
  struct StateRound: Sendable {
    private let plan: StatePlan
    private let graph: StatePlan.Graph
    /// All the values at once, which have to fit each other.
    private let whole: Property<[Int]>
    private let events = Shared(0)

    /// Returns how many events it has checked.
    static func play(seed: UInt64) async -> Int {
      var random = SeededGenerator(seed: seed)
      let round = StateRound(plan: StatePlan(using: &random))
      let lifetime = Lifetime()
      let latest = round.graph.properties.map { property in
        let latest = Shared(-1)
        property.subscribe { latest.value = $0 }.dispose(with: lifetime)
        return latest
      }
      round.watchWhole().dispose(with: lifetime)
      await onThreads(Round.threads) { round.drive(seed: seed &* 31 &+ UInt64($0)) }
      let values = round.plan.values(from: round.graph.writable.map(\.value))
      require(round.whole.value == values, "stale values in \(round.plan.nodes)")
      require(latest.map(\.value) == values, "a last event is missing in \(round.plan.nodes)")
      return withExtendedLifetime(lifetime) { round.events.value }
    }

    private init(plan: StatePlan) {
      (self.plan, graph) = (plan, plan.build())
      whole = .computed { [graph] in graph.properties.map(\.value) }
    }

    private func drive(seed: UInt64) {
      var random = SeededGenerator(seed: seed)
      var subscription: (any Disposable)?
      for _ in 0..<200 {
        let (cell, other) = (random.pick(graph.writable), random.pick(graph.writable))
        let value = random.roll(6)
        switch random.roll(8) {
        case 0, 1: cell.value = value
        case 2: cell.modify { $0 = ($0 + 1) % 6 }
        case 3:
          withBatchedUpdates {
            cell.value = value
            if value == 0 { check(whole.value) }
            other.value = 5 - value
          }
        case 4: check(whole.value)
        case 5: _ = random.pick(graph.properties).derived { $0 + 1 }.value
        case 6: exchange(&subscription, with: watchWhole())?.dispose()
        default:
          random.pick(graph.properties).take(2).subscribe { _ in cell.value = value }.dispose()
        }
      }
      subscription?.dispose()
    }

    private func watchWhole() -> any Disposable {
      let (detector, calls) = (OverlapDetector(), Shared(0))
      let subscription = whole.subscribe { values in
        detector.run { check(values) }
        calls.increment()
        require(detector.overlaps.value == 0, "handlers overlap in \(plan.nodes)")
      }
      require(calls.value > 0, "subscribe returned before the current value in \(plan.nodes)")
      return subscription
    }

    private func check(_ values: [Int]) {
      events.increment()
      let expected = plan.values(from: Array(values.prefix(plan.writableCount)))
      require(values == expected, "mixed values \(values) in \(plan.nodes)")
    }
  }
}
