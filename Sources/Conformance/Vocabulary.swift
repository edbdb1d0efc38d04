import Rill

/// The error of a recording.
struct Code: Error {
  /// What executing a disabled command fails with.
  static let disabled = Code(value: -1)

  let value: Int
}

typealias Stream = Signal<Int, Code>

extension Event<Int, Code> {
  /// Reads `n7`, `e3` or `c`.
  init(notation: String) throws(Problem) {
    switch (notation.first, Int(notation.dropFirst())) {
    case ("n", let value?): self = .next(try number(value, notation))
    case ("e", let code?): self = .error(Code(value: code))
    case _ where notation == "c": self = .completed
    default: throw Problem("unknown event '\(notation)'")
    }
  }

  var notation: String {
    switch self {
    case .next(let value): "n\(value)"
    case .error(let code): "e\(code.value)"
    case .completed: "c"
    }
  }

  /// The event that a number stands for where events are values.
  init(materialized number: Int) {
    switch number % 3 {
    case 0: self = .next(number / 3)
    case 1: self = .error(Code(value: number / 3))
    default: self = .completed
    }
  }

  var materialized: Int {
    switch self {
    case .next(let value): Functions.wrapped(3 &* value)
    case .error(let code): Functions.wrapped(3 &* code.value &+ 1)
    case .completed: 2
    }
  }

  func send(to receiver: any EventReceiver<Int, Code>) {
    switch self {
    case .next(let value): receiver.send(value)
    case .error(let code): receiver.fail(code)
    case .completed: receiver.complete()
    }
  }
}

/// The functions that a recording can name.
enum Functions {
  typealias Unary = @Sendable (Int) -> Int
  typealias Binary = @Sendable (Int, Int) -> Int
  typealias Predicate = @Sendable (Int) -> Bool

  /// Recorded values are far from overflow. Those of a faulty recording must not trap, or turn
  /// negative.
  static func wrapped(_ value: Int) -> Int { value & .max }

  static func pair(_ first: Int, _ second: Int) -> Int { wrapped(10 &* first &+ second) % 99991 }

  /// A list as one number.
  static func digits(_ list: [Int]) -> Int { list.reduce(1, pair) }

  static func unary(_ name: String?) throws(Problem) -> Unary {
    switch try required(name, "fn") {
    case "id": { $0 }
    case "inc": { wrapped($0 &+ 1) }
    case "double": { wrapped($0 &* 2) }
    case "half": { $0 / 2 }
    case "mod3": { $0 % 3 }
    case "plus10": { wrapped($0 &+ 10) }
    case let name: throw Problem("unknown unary function '\(name)'")
    }
  }

  static func binary(_ name: String?) throws(Problem) -> Binary {
    switch try required(name, "fn") {
    case "add": { wrapped($0 &+ $1) }
    case "max": { max($0, $1) }
    case "gap": { abs($0 - $1) }
    case "pair": { pair($0, $1) }
    case let name: throw Problem("unknown binary function '\(name)'")
    }
  }

  static func predicate(_ name: String?) throws(Problem) -> Predicate {
    switch try required(name, "pred") {
    case "even": { $0 % 2 == 0 }
    case "odd": { $0 % 2 != 0 }
    case "lt3": { $0 < 3 }
    case "lt7": { $0 < 7 }
    case "gt2": { $0 > 2 }
    case "gt6": { $0 > 6 }
    case "mult3": { $0 % 3 == 0 }
    case "notMult5": { $0 % 5 != 0 }
    case let name: throw Problem("unknown predicate '\(name)'")
    }
  }

  /// The predicate, or a constant one if none is named.
  static func predicate(_ name: String?, else answer: Bool) throws(Problem) -> Predicate {
    name == nil ? { @Sendable _ in answer } : try predicate(name)
  }
}
