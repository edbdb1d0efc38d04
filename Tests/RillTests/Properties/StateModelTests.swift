import Foundation
import Rill
import RillTesting
import Testing

/// Random graphs of properties, compared with a model that recomputes everything.
@Suite struct StateModelTests {
  static let seeds =
    0..<UInt64(
      ProcessInfo.processInfo.environment["RILL_GRAPHS"].flatMap { Int($0) } ?? sized(500))

  /// With every node subscribed to, the calls of closures have to agree exactly. Otherwise some
  /// need not run, and none may run more than once for each edit and read.
  @Test(arguments: [true, false])
  func eventsAndCallsAreThoseOfTheModel(subscribesToAll: Bool) {
    for seed in Self.seeds {
      var game = Game(seed: seed, subscribesToAll: subscribesToAll)
      for _ in 0..<40 where game.agrees { game.playRound() }
      if let disagreement = game.disagreement {
        Issue.record("seed \(seed): \(disagreement) in \(game.plan.nodes)")
      }
    }
  }
}

private struct Game {
  /// Writes that are one edit: a batch, unless there is only one.
  typealias Edit = [(node: Int, value: Int)]

  let plan: StatePlan
  private(set) var disagreement: String?
  private var random: SeededGenerator
  private let graph: StatePlan.Graph
  private let subscribesToAll: Bool
  private var recorders: [Int: Recorder<Int, Never>] = [:]
  /// A handler of this node makes the edits in `pending`.
  private let trigger: Int
  private let pending = Shared<[Edit]>([])
  private let lifetime = Lifetime()

  // The model.
  private var values: [Int]
  private var events: [Int: [Int]] = [:]
  private var calls: [Int] = []

  var agrees: Bool { disagreement == nil }

  init(seed: UInt64, subscribesToAll: Bool) {
    random = SeededGenerator(seed: seed)
    plan = StatePlan(using: &random)
    (graph, self.subscribesToAll) = (plan.build(), subscribesToAll)
    values = plan.values(from: Array(repeating: 0, count: plan.writableCount))
    trigger = random.roll(plan.nodes.count)
    graph.properties[trigger].subscribe { [pending, graph] _ in
      for edit in pending.update({ exchange(&$0, with: []) }) { Self.make(edit, in: graph) }
    }.dispose(with: lifetime)
    // The model sends edits in the order they were made. An edit that shares no dependent with those
    // that wait goes ahead of them, which a closure could tell by starting to read it.
    if plan.hasChangingInputs {
      Property.computed { [graph] in graph.writable.map(\.value) }.subscribe { _ in }.dispose(
        with: lifetime)
    }
    for node in plan.nodes.indices.shuffled(using: &random) where subscribesToAll { toggle(node) }
  }

  mutating func playRound() {
    if !subscribesToAll { toggle(random.roll(plan.nodes.count)) }
    graph.calls.update { $0 = $0.map { _ in 0 } }
    calls = graph.calls.value
    let first = randomEdit()
    let queued = (0..<random.pick([0, 0, 1, 3])).map { _ in randomEdit() }
    pending.value = queued
    Self.make(first, in: graph)
    pending.value = []
    let edits = apply(first)[trigger] ? 1 + queued.map { apply($0) }.count : 1

    let read = random.roll(plan.nodes.count)
    compare(graph.properties[read].value, values[read], "value of \(read)")
    for (node, recorder) in recorders {
      compare(recorder.values, events[node], "events of \(node)")
    }
    if subscribesToAll {
      compare(graph.calls.value, calls, "calls")
    } else {
      compare(graph.calls.value.filter { $0 > edits + 1 }, [], "calls beyond \(edits) edits")
    }
  }

  private mutating func toggle(_ node: Int) {
    if let recorder = recorders.removeValue(forKey: node) { return recorder.dispose() }
    (recorders[node], events[node]) = (graph.properties[node].record(), [values[node]])
    recorders[node]?.dispose(with: lifetime)
  }

  private mutating func randomEdit() -> Edit {
    (0..<random.pick([1, 1, 2, 4])).map { _ in (random.roll(plan.writableCount), random.roll(6)) }
  }

  private static func make(_ edit: Edit, in graph: StatePlan.Graph) {
    let write = { for (node, value) in edit { graph.writable[node].value = value } }
    if edit.count == 1 { write() } else { withBatchedUpdates(write) }
  }

  /// Makes the edit in the model, and returns which nodes send.
  private mutating func apply(_ edit: Edit) -> [Bool] {
    var written = Array(values.prefix(plan.writableCount))
    for (node, value) in edit { written[node] = value }
    let old = exchange(&values, with: plan.values(from: written))
    let (runs, sends) = plan.effects(ofWriting: Set(edit.map(\.node)), from: old, to: values)
    for node in plan.nodes.indices {
      if runs[node] { calls[node] += 1 }
      if sends[node] { events[node]?.append(values[node]) }
    }
    return sends
  }

  private mutating func compare<Value: Equatable>(_ got: Value, _ wanted: Value, _ what: String) {
    if got != wanted && agrees { disagreement = "\(what): \(got), not \(wanted)" }
  }
}
