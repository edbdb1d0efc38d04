import Rill

/// Plays one scenario through Rill.
struct Player {
  private var graph = Graph()
  /// What `connect` returned, by connection.
  private var connections: [String: any Disposable] = [:]

  /// A line for each mismatch, and for what made the scenario unplayable. None means it passed.
  static func play(_ scenario: Scenario) -> [String] {
    guard scenario.steps.first?.do == "build" else { return ["the first step must be 'build'"] }
    guard scenario.steps.count == scenario.expect.count else {
      return ["'steps' has \(scenario.steps.count) entries, but 'expect' \(scenario.expect.count)"]
    }
    var player = Player()
    defer { player.disposeAll() }
    var findings: [String] = []
    for (index, (step, expected)) in Swift.zip(scenario.steps, scenario.expect).enumerated() {
      let place =
        "step \(index + 1) (\([step.do, step.on].compactMap { $0 }.joined(separator: " ")))"
      do {
        if index == 0 { try player.build(scenario.graph) } else { try player.perform(step) }
        // Rill has no subscription scheduler, so nothing is left queued by now.
        let actual = try player.graph.ledger.closeStep()
        findings += expected.differences(from: actual).map { "\(place): \($0)" }
      } catch {
        return findings + ["\(place): \(error.message)"]
      }
    }
    return findings
  }

  private mutating func build(_ nodes: [Node]) throws(Problem) {
    for node in nodes {
      do {
        try graph.add(node)
      } catch {
        throw Problem("node '\(node.id)' (\(node.op)): \(error.message)")
      }
    }
  }

  private mutating func perform(_ step: Step) throws(Problem) {
    let ledger = graph.ledger
    var target: String { get throws(Problem) { try required(step.on, "on") } }
    var name: String { get throws(Problem) { try required(step.as, "as") } }
    var value: Int { get throws(Problem) { try number(step.v, "v") } }

    switch step.do {
    case "build": throw Problem("only the first step may be 'build'")
    case "subscribe":
      let subscriber = try name
      let subscription = try graph.signal(target).subscribeToEvents {
        ledger.record($0, for: subscriber)
      }
      try graph.define(subscriber, as: .subscription(subscription))
    case "dispose": try graph.subscription(target).dispose()
    case "next": try graph.receiver(target).send(value)
    case "error": try graph.receiver(target).fail(Code(value: required(step.v, "v")))
    case "complete": try graph.receiver(target).complete()
    case "pipe":
      let pipe = try graph.signal(target).filter { _ in ledger.spend() }
        .forward(to: graph.receiver(required(step.to, "to")))
      try graph.define(name, as: .subscription(pipe))
    case "connect": connections[try target] = try graph.connection(target).connect()
    case "disconnect":
      _ = try graph.connection(target)
      guard let connection = connections[try target] else {
        throw Problem("it has not been connected")
      }
      connection.dispose()
    case "execute":
      let result = try graph.command(target).execute(value).mapError { error in
        if case .failed(let code) = error { code } else { Code.disabled }
      }
      try graph.define(name, as: .signal(result))
    case "allowConcurrent": try graph.command(target).allowsConcurrentExecution = value != 0
    case "head":
      ledger.record(try graph.sequence(target).head.map(Event.next) ?? .completed, for: "out")
    case "array":
      for element in try graph.sequence(target).array { ledger.record(.next(element), for: "out") }
      ledger.record(.completed, for: "out")
    case "tail": try graph.define(name, as: .sequence(graph.sequence(target).tail))
    case "take": try graph.define(name, as: .sequence(graph.sequence(target).take(value)))
    default: throw Problem("unknown step")
    }
  }

  private func disposeAll() {
    graph.disposeSubscriptions()
    for connection in connections.values { connection.dispose() }
  }
}
