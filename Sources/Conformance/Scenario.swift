/// One line of a recording. See docs/conformance.md.
struct Scenario: Decodable {
  let id: String
  let graph: [Node]
  let steps: [Step]
  let expect: [Outcome]
}

struct Node: Decodable {
  let id: String
  let op: String
  let `in`: [String]?
  let inner: [String]?
  let n: Int?
  let v: Int?
  let fn: String?
  let pred: String?
  let stopIf: String?
  let nilIf: String?
  let each: String?
  let scripts: [[String]]?
  let values: [Int]?

  /// The inputs, of which there must be exactly `count`.
  func inputs(_ count: Int) throws(Problem) -> [String] {
    let inputs = self.in ?? []
    guard inputs.count == count else {
      throw Problem("'in' must name \(count) node\(count == 1 ? "" : "s"), not \(inputs.count)")
    }
    return inputs
  }
}

struct Step: Decodable {
  let `do`: String
  let on: String?
  let `as`: String?
  let to: String?
  let v: Int?
}

/// What a step leads to. A part that a recording leaves out is not checked.
struct Outcome: Decodable {
  /// The events that each subscriber received during the step.
  var got: [String: [String]]?
  /// The open subscriptions to each source.
  var live: [String: Int]?
  /// The subscriptions so far to each cold source.
  var starts: [String: Int]?
  /// The calls so far of each sequence's `map`.
  var calls: [String: Int]?

  static var counters: [(name: String, path: WritableKeyPath<Outcome, [String: Int]?>)] {
    [("live", \.live), ("starts", \.starts), ("calls", \.calls)]
  }

  /// A line for each way in which `actual` is not what this expects.
  func differences(from actual: Outcome) -> [String] {
    func compare<Value: Equatable>(
      _ part: String, _ expected: [String: Value]?, _ actual: [String: Value]?, absent: Value
    ) -> [String] {
      guard let expected else { return [] }
      return Set(expected.keys).union((actual ?? [:]).keys).sorted().compactMap { key in
        let (wanted, found) = (expected[key] ?? absent, actual?[key] ?? absent)
        return wanted == found ? nil : "\(part) \(key): expected \(wanted), actual \(found)"
      }
    }
    return compare("got", got, actual.got, absent: [])
      + Self.counters.flatMap {
        compare($0.name, self[keyPath: $0.path], actual[keyPath: $0.path], absent: 0)
      }
  }
}

extension Outcome {
  private struct Key: CodingKey {
    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
  }

  /// Refuses a part that it does not know, since passing over it would be a check not made.
  init(from decoder: any Decoder) throws {
    let parts = try decoder.container(keyedBy: Key.self)
    for key in parts.allKeys {
      if key.stringValue == "got" {
        got = try parts.decode([String: [String]]?.self, forKey: key)
      } else if let counter = Self.counters.first(where: { $0.name == key.stringValue }) {
        self[keyPath: counter.path] = try parts.decode([String: Int]?.self, forKey: key)
      } else {
        throw DecodingError.dataCorruptedError(
          forKey: key, in: parts, debugDescription: "unknown kind of expectation")
      }
    }
  }
}

/// What is wrong with a scenario itself, so that it cannot be played.
struct Problem: Error {
  let message: String

  init(_ message: String) { self.message = message }
}

/// The value of a field that must be there.
func required<Value>(_ value: Value?, _ field: String) throws(Problem) -> Value {
  guard let value else { throw Problem("'\(field)' is missing") }
  return value
}

/// The value of a field that must be a list with something in it.
func nonEmpty<Element>(_ list: [Element]?, _ field: String) throws(Problem) -> [Element] {
  let list = try required(list, field)
  guard !list.isEmpty else { throw Problem("'\(field)' is empty") }
  return list
}

/// The value of a field that must be a value, an error code or a count.
func number(_ value: Int?, _ field: String, atLeast least: Int = 0) throws(Problem) -> Int {
  let value = try required(value, field)
  guard (least...Int(Int32.max)).contains(value) else {
    throw Problem("'\(field)' must be from \(least) to \(Int32.max), not \(value)")
  }
  return value
}
