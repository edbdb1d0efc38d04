import Foundation

/// A file of scenarios, one to a line.
struct Recording {
  struct Line {
    /// From 1, blank lines included.
    let number: Int
    let scenario: Result<Scenario, Problem>
  }

  private static let byteOrderMarks: [(bytes: [UInt8], encoding: String.Encoding)] = [
    ([0xFF, 0xFE], .utf16LittleEndian), ([0xFE, 0xFF], .utf16BigEndian),
  ]

  /// Never empty.
  let lines: [Line]

  init(path: String) throws(Problem) {
    var isDirectory: ObjCBool = false
    guard FileManager.default.fileExists(atPath: path, isDirectory: &isDirectory) else {
      throw Problem("there is no such file")
    }
    guard !isDirectory.boolValue else { throw Problem("this is a directory, not a file") }
    let data: Data
    do {
      // A handle, since the path may be a pipe.
      data = try FileHandle(forReadingFrom: URL(fileURLWithPath: path)).readToEnd() ?? Data()
    } catch {
      throw Problem("cannot read it: \(error.localizedDescription)")
    }
    try self.init(data)
  }

  init(_ data: Data) throws(Problem) {
    lines = Self.split(try Self.utf8(data)).enumerated().compactMap { index, line in
      // Files that were joined have a mark at the start of each part.
      let line = line.starts(with: [0xEF, 0xBB, 0xBF]) ? line.dropFirst(3) : line
      guard line.contains(where: { $0 != UInt8(ascii: " ") && $0 != UInt8(ascii: "\t") }) else {
        return nil
      }
      return Line(number: index + 1, scenario: Self.decode(Data(line)))
    }
    guard !lines.isEmpty else { throw Problem("the file has no scenarios") }
  }

  /// Windows PowerShell writes UTF-16 when output is redirected.
  private static func utf8(_ data: Data) throws(Problem) -> [UInt8] {
    guard let mark = byteOrderMarks.first(where: { data.starts(with: $0.bytes) }) else {
      return Array(data)
    }
    guard let text = String(data: data.dropFirst(2), encoding: mark.encoding) else {
      throw Problem("the file begins as UTF-16, but is not valid UTF-16")
    }
    return Array(text.utf8)
  }

  /// At LF, CRLF and CR only: JSON allows other line separators inside a string.
  private static func split(_ bytes: [UInt8]) -> [ArraySlice<UInt8>] {
    let (feed, carriageReturn) = (UInt8(ascii: "\n"), UInt8(ascii: "\r"))
    return bytes.split(separator: feed, omittingEmptySubsequences: false).flatMap { line in
      line.dropLast(line.last == carriageReturn ? 1 : 0)
        .split(separator: carriageReturn, omittingEmptySubsequences: false)
    }
  }

  private static func decode(_ line: Data) -> Result<Scenario, Problem> {
    // `JSONDecoder` would not notice bad bytes in a field that it skips.
    guard String(validating: line, as: UTF8.self) != nil else {
      return .failure(Problem("the line is not valid UTF-8"))
    }
    return Result { try JSONDecoder().decode(Scenario.self, from: line) }
      .mapError { Problem(explain($0)) }
  }

  private static func explain(_ error: any Error) -> String {
    func path(_ keys: [any CodingKey]) -> String {
      let steps = keys.map { key in key.intValue.map { "[\($0)]" } ?? ".\(key.stringValue)" }
      return keys.isEmpty ? "the line" : "'\(steps.joined().trimmingPrefix("."))'"
    }
    switch error as? DecodingError {
    case .keyNotFound(let key, let context): return "\(path(context.codingPath + [key])) is missing"
    case .valueNotFound(_, let context): return "\(path(context.codingPath)) is null"
    case .dataCorrupted(let context) where context.codingPath.isEmpty:
      return "the line is not valid JSON; each scenario must be one object on one line"
    case .typeMismatch(_, let context), .dataCorrupted(let context):
      return "\(path(context.codingPath)): \(context.debugDescription)"
    default: return "the line is not a scenario: \(error)"
    }
  }
}
