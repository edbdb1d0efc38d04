/// What is wrong with a marble string, and where.
struct MalformedMarbles: Error {
  let problem: String
  let offset: Int

  func message(for text: String) -> String {
    """
    Malformed marbles at position \(offset + 1): \(problem).
    \(text)
    \(String(repeating: " ", count: offset))^
    """
  }
}

/// Symbols on a time axis, which is all that the diagrams of events and of subscriptions share.
struct Diagram {
  struct Mark {
    let symbol: Character
    let frame: Int
    /// Where in the text it was read.
    var offset = 0

    func malformed(_ problem: String) -> MalformedMarbles {
      MalformedMarbles(problem: problem, offset: offset)
    }
  }

  /// A longer silence is drawn as `-…-`, so that a delay of a year takes no megabytes.
  private static let longestGap = 10_000

  var marks: [Mark] = []

  /// The diagrams one above the other, each after its label, with their frames lined up.
  static func aligned(_ rows: [(label: String, diagram: Diagram)]) -> [String] {
    let cells = rows.map(\.diagram.cells)
    let labelWidth = rows.map(\.label.count).max() ?? 0
    var lines = rows.map { $0.label.padded(to: labelWidth) }
    var next = 0
    for frame in Set(cells.flatMap(\.keys)).sorted() {
      let gap = frame - next > longestGap ? "-…-" : String(repeating: "-", count: frame - next)
      let width = cells.map { $0[frame]?.count ?? 1 }.max() ?? 1
      for row in rows.indices where rows[row].diagram.marks.last?.frame ?? -1 >= frame {
        let isLast = rows[row].diagram.marks.last?.frame == frame
        lines[row] += gap + (cells[row][frame] ?? "-").padded(to: isLast ? 0 : width)
      }
      next = frame + 1
    }
    return lines
  }

  var text: String { Self.aligned([("", self)])[0] }

  private var cells: [Int: String] {
    Dictionary(grouping: marks, by: \.frame).mapValues { marks in
      let symbols = String(marks.map(\.symbol))
      return marks.count == 1 ? symbols : "(\(symbols))"
    }
  }
}

extension Diagram {
  init(parsing text: String) throws(MalformedMarbles) {
    var frame = 0
    var opening: Mark?
    for (offset, symbol) in text.enumerated() {
      let mark = Mark(symbol: symbol, frame: frame, offset: offset)
      switch (symbol, opening) {
      case ("(", nil): opening = mark
      case ("(", _): throw mark.malformed("groups cannot nest")
      case (")", nil): throw mark.malformed("this ) closes no group")
      case (")", let open?) where open.offset == offset - 1:
        throw open.malformed("this group is empty")
      case (")", _): opening = nil
      case ("-", nil): break
      case ("-", _): throw mark.malformed("no time can pass inside a group")
      default: marks.append(mark)
      }
      if opening == nil { frame += 1 }
    }
    if let opening { throw opening.malformed("this group is never closed") }
  }
}

extension String {
  fileprivate func padded(to width: Int) -> String {
    self + String(repeating: " ", count: Swift.max(0, width - count))
  }
}

extension CallSite {
  /// Fails the test, and returns nil, if `read` finds the marbles malformed.
  func parse<Result>(_ marbles: String, _ read: (Diagram) throws(MalformedMarbles) -> Result)
    -> Result?
  {
    do throws(MalformedMarbles) {
      return try read(Diagram(parsing: marbles))
    } catch {
      fail(error.message(for: marbles))
      return nil
    }
  }
}

extension TestScheduler {
  /// The frame that `time` falls in.
  func frameIndex(at time: Duration) -> Int {
    Int(clamping: min(time.attoseconds / frame.attoseconds, Int128(Int.max - 1)))
  }
}
