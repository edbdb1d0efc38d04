/// How a property's value follows from the cells that it depends on, however indirectly.
///
/// A derived property stores nothing and subscribes to nothing of its own. Reading it reads the
/// cells, so it is never behind them. Its subscribers subscribe to each cell once, so an edit that
/// reaches it by two routes is still one event, with no half-updated value before it.
struct Formula<Value: Sendable>: Sendable {
  /// A formula that takes the readings of a larger one.
  struct Part: Sendable {
    let evaluate: @Sendable (Readings) -> Value
  }

  /// No two are the same cell.
  let inputs: [FormulaInput]
  let evaluate: @Sendable (Readings) -> Value

  var value: Value { evaluate(Readings(all: inputs.map { $0.read() }, isDelivery: false)) }

  var signal: Signal<Value, Never> {
    let readings = inputs.count == 1 ? inputs[0].readings.map { [$0] } : latestOfEachInput
    return readings.map { [evaluate] in evaluate(Readings(all: $0, isDelivery: true)) }
  }

  /// A formula that computes once for each change, however many read or subscribe to it.
  static func remembering(
    inputs: [FormulaInput], _ compute: @escaping @Sendable (Readings) -> Value
  ) -> Formula {
    let memo = Memo()
    return Formula(inputs: inputs) { readings in
      memo.value(for: readings) { compute(readings) } as! Value
    }
  }

  /// This formula as a part of one with `all` as its inputs, to which its own are added.
  func part(among all: inout [FormulaInput]) -> Part {
    let known = Dictionary(uniqueKeysWithValues: Swift.zip(all.map(\.cell), all.indices))
    let positions = inputs.map { input in
      if let position = known[input.cell] { return position }
      all.append(input)
      return all.count - 1
    }
    return Part { [evaluate] whole in
      evaluate(Readings(all: positions.map { whole.all[$0] }, isDelivery: whole.isDelivery))
    }
  }

  private var latestOfEachInput: Signal<[Reading], Never> {
    Signal(source: { [inputs] sink in
      let junction = Junction(sink.subscription)
      let latest = Confined([Reading?](repeating: nil, count: inputs.count))
      if inputs.isEmpty { return sink.send([]) }
      // Held, so that this thread and no writer's delivers the current value.
      _ = junction.gate.tryEnter()
      for (position, input) in inputs.enumerated() {
        junction.start(input.readings) { reading in
          latest.value[position] = reading
          let known = latest.value.compactMap { $0 }
          if known.count == latest.value.count { sink.send(known) }
        } onEnd: { _ in
        }
      }
      junction.gate.leave()
    })
  }
}

extension Formula {
  /// The value of `cell`. The formula, and each subscription to it, keeps `keeper` alive.
  init(_ cell: Cell<Value>, keeping keeper: Lifetime? = nil) {
    let input = FormulaInput(
      cell: ObjectIdentifier(cell), read: { Reading(cell.current) },
      readings: cell.edits { Reading($0) }.keeping(keeper))
    self.init(inputs: [input]) { $0.all[0].value as! Value }
  }
}

/// A cell of any type.
struct FormulaInput: Sendable {
  let cell: ObjectIdentifier
  let read: @Sendable () -> Reading
  let readings: Signal<Reading, Never>
}

/// An edit of any type.
struct Reading: Sendable {
  let version: Int
  let value: any Sendable

  init<Value>(_ edit: Edit<Value>) { (version, value) = (edit.version, edit.value) }
}

/// One reading for each input of a formula.
struct Readings {
  let all: [Reading]
  let isDelivery: Bool
}

extension Signal {
  /// This signal, which holds `keeper`, as does each subscription until it ends.
  func keeping(_ keeper: Lifetime?) -> Signal {
    guard let keeper else { return self }
    return Signal(source: { sink in
      sink.subscription.onClose { withExtendedLifetime(keeper) {} }
      start(sink)
    })
  }
}
