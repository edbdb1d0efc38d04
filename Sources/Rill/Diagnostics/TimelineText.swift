/// Draws a chart for a terminal.
struct TimelineText {
  let chart: TimelineChart

  func draw(width: Int) -> String {
    let margin = chart.labelColumns + 2
    // One column is kept for the arrow.
    let room = width - margin - 1
    let widths = chart.columnWidths(
      total: room, label: { $0.count + 1 }, cell: { Self.text(of: $0).columns + 1 })

    var blocks: [String] = []
    var (start, used) = (0, 0)
    for (column, width) in widths.enumerated() {
      if column > start && used + width > room {
        blocks.append(block(start..<column, widths: widths, margin: margin))
        (start, used) = (column, 0)
      }
      used += width
    }
    blocks.append(block(start..<widths.count, widths: widths, margin: margin))
    return blocks.joined(separator: "\n\n")
  }

  private func block(_ columns: Range<Int>, widths: [Int], margin: Int) -> String {
    var axis = TimelineChart.axisLabel.padded(to: margin)
    for column in columns {
      let label = chart.times[column].secondsText()
      axis += column == columns.last ? label : label.padded(to: widths[column])
    }
    let lines = chart.rows.compactMap { row in
      track(of: row, in: columns, widths: widths).map { row.label.padded(to: margin) + $0 }
    }
    return ([axis] + lines).joined(separator: "\n")
  }

  /// Nil if the row has ended before these columns, or begins after them.
  private func track(of row: TimelineChart.Row, in columns: Range<Int>, widths: [Int]) -> String? {
    guard row.firstColumn < columns.upperBound else { return nil }
    if row.hasEnded && row.lastColumn < columns.lowerBound { return nil }
    var track = ""
    for column in columns {
      let cell = row.cells[column].map(Self.text) ?? ""
      if row.hasEnded && column == row.lastColumn { return track + cell }
      track += cell.padded(to: widths[column], with: column < row.firstColumn ? " " : "-")
    }
    return track + ">"
  }

  private static func text(of marks: [TimelineChart.Mark]) -> String {
    let words = marks.map { mark in
      switch mark {
      case .subscribed: "^"
      case .next(let value): word(for: value)
      case .error(let error): "#" + word(for: error)
      case .completed: "|"
      case .disposed: "!"
      }
    }
    return words.count == 1 ? words[0] : "(\(words.joined(separator: " ")))"
  }

  private static func word(for value: String) -> String {
    let text = value.printable
    let isNotation = text.unicodeScalars.contains {
      $0.properties.isWhitespace || "-^|#!>()\"".unicodeScalars.contains($0)
    }
    // No group is empty, so `()` can only be the value.
    guard text.isEmpty || isNotation && text != "()" else { return text }
    return "\"" + text.unicodeScalars.map { $0 == "\"" ? "\\\"" : String($0) }.joined() + "\""
  }
}
