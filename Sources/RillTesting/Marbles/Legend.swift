import Rill

/// What the symbols of a diagram of events stand for.
struct Legend<Value: Sendable, Failure: Error> {
  /// An event in a diagram. It is nil for a `#` that stands for any error.
  typealias Entry = (frame: Int, event: Event<Value, Failure>?)

  private let value: (Character) -> Value?
  private let symbol: (Value) -> Character?
  private let error: Failure?

  init(_ table: [Character: Value], error: Failure?) {
    value = { table[$0] }
    symbol = { value in table.filter { Likeness.strict.matches($0.value, value) }.keys.min() }
    self.error = error
  }

  /// Each character stands for itself.
  init(error: Failure?) where Value == Character {
    value = { $0 }
    symbol = { $0 }
    self.error = error
  }

  /// The events that an input sends. In a hot one, frames count from its `^`.
  func input(_ diagram: Diagram, isHot: Bool) throws(MalformedMarbles) -> [Entry] {
    var diagram = diagram
    var origin = 0
    if isHot, let index = diagram.marks.firstIndex(where: { $0.symbol == "^" }) {
      origin = diagram.marks.remove(at: index).frame
    }
    if error == nil, let mark = diagram.marks.first(where: { $0.symbol == "#" }) {
      throw mark.malformed("# needs an error: argument")
    }
    return try entries(diagram).map { ($0.frame - origin, $0.event) }
  }

  func entries(_ diagram: Diagram) throws(MalformedMarbles) -> [Entry] {
    var entries: [Entry] = []
    var hasEnded = false
    for mark in diagram.marks {
      if hasEnded { throw mark.malformed("nothing can come after completion or an error") }
      switch mark.symbol {
      case "|": entries.append((mark.frame, .completed))
      case "#": entries.append((mark.frame, error.map { .error($0) }))
      case "^": throw mark.malformed("^ belongs in a hot input, once")
      default:
        guard let value = value(mark.symbol) else {
          throw mark.malformed("the table has no value for \"\(mark.symbol)\"")
        }
        entries.append((mark.frame, .next(value)))
      }
      hasEnded = entries.last?.event?.isTerminal ?? true
    }
    return entries
  }

  /// A value that the table lacks is a `?`.
  func symbol(for event: Event<Value, Failure>) -> Character {
    switch event {
    case .next(let value): symbol(value) ?? "?"
    case .error: "#"
    case .completed: "|"
    }
  }
}
