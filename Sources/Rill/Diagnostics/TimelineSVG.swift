/// Draws a chart as SVG, with no style sheet or script, so that any viewer shows it alike.
struct TimelineSVG {
  private typealias Mark = TimelineChart.Mark

  private static let preferredWidth = 760
  private static let padding = 20
  private static let rowHeight = 44
  private static let radius = 13
  /// The width of a column of text, with a little to spare for any monospaced font.
  private static let glyph = 8
  private static let gap = 3
  private static let ink = "#24292f"
  private static let grey = "#6e7781"
  private static let faint = "#d8dee4"
  private static let red = "#cf222e"
  private static let fills = [
    "#a5d8ff", "#ffd8a8", "#b2f2bb", "#d0bfff", "#ffec99", "#99e9f2", "#fcc2d7", "#d8f5a2",
  ]

  private let chart: TimelineChart
  private let title: String?
  /// Where each column's time is. The first mark of a cell is centred on it, if it is round.
  private let positions: [Int]
  private let right: Int
  private let fillIndices: [String: Int]

  init(chart: TimelineChart, title: String?) {
    self.chart = chart
    self.title = title?.printable
    var x = Self.padding + chart.labelColumns * Self.glyph + 2 * Self.padding
    let widths = chart.columnWidths(
      total: Self.preferredWidth - x - Self.padding, label: { $0.count * Self.glyph + 12 },
      cell: { Self.place($0, at: 0).last.map { $0.center + $0.halfWidth + 22 } ?? 0 })
    // A time's label is centred, so it reaches back towards the one before it too.
    var (positions, labelEnd) = ([Int](), 0)
    for (time, width) in Swift.zip(chart.times, widths) {
      let halfLabel = time.secondsText().count * Self.glyph / 2
      x = max(x, labelEnd + halfLabel)
      positions.append(x)
      labelEnd = x + halfLabel + Self.gap
      x += width
    }
    self.positions = positions
    right = max(x, Self.padding + (self.title?.columns ?? 0) * (Self.glyph + 2))

    var fillIndices: [String: Int] = [:]
    for row in chart.rows {
      for case .next(let value) in row.cells.sorted(by: { $0.key < $1.key }).flatMap(\.value)
      where fillIndices[value] == nil {
        fillIndices[value] = fillIndices.count % Self.fills.count
      }
    }
    self.fillIndices = fillIndices
  }

  func draw() -> String {
    let top = title == nil ? 12 : 44
    let axis = top + chart.rows.count * Self.rowHeight + 6
    let (width, height) = (right + Self.padding, axis + 32)
    var parts = [
      """
      <svg xmlns="http://www.w3.org/2000/svg" width="\(width)" height="\(height)" \
      viewBox="0 0 \(width) \(height)" role="img" xml:space="preserve" font-size="13" \
      font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace">
      <title>\(Self.escaped(title ?? "Timeline"))</title>
      <rect x="0.5" y="0.5" width="\(width - 1)" height="\(height - 1)" rx="8" fill="#ffffff" \
      stroke="\(Self.faint)"/>
      """
    ]
    if let title {
      parts.append(text(title, Self.padding, 26, #"font-size="15" font-weight="bold""#))
    }
    parts.append(text(TimelineChart.axisLabel, Self.padding, axis + 12, color: Self.grey))
    for (time, x) in Swift.zip(chart.times, positions) {
      parts.append(stroke("M\(x) \(top + 2)V\(axis)", Self.faint, width: 1))
      parts.append(text(time.secondsText(), x, axis + 12, Self.centred, color: Self.grey))
    }
    for (index, row) in chart.rows.enumerated() {
      parts += draw(row, y: top + index * Self.rowHeight + Self.rowHeight / 2)
    }
    return (parts + ["</svg>\n"]).joined(separator: "\n")
  }

  private func draw(_ row: TimelineChart.Row, y: Int) -> [String] {
    let cells = row.cells.sorted { $0.key < $1.key }.map {
      Self.place($0.value, at: positions[$0.key])
    }
    let end = row.hasEnded ? cells.last?.last?.center ?? right : right
    let arrow = row.hasEnded ? "" : "m-7 -5l7 5l-7 5"
    var parts = [
      text(row.label, Self.padding, y),
      stroke("M\(positions[row.firstColumn]) \(y)H\(end)\(arrow)", Self.grey, width: 1.5),
    ]
    for cell in cells {
      if cell.count > 1, let first = cell.first, let last = cell.last {
        let left = first.center - first.halfWidth - Self.gap
        let width = last.center + last.halfWidth + Self.gap - left
        parts.append(
          pill(left, y, width, radius: Self.radius + Self.gap, fill: "#f0f3f6", edge: Self.faint))
      }
      for place in cell { parts += draw(place.mark, x: place.center, y: y, half: place.halfWidth) }
    }
    return parts
  }

  private func draw(_ mark: Mark, x: Int, y: Int, half: Int) -> [String] {
    func marble(_ label: String, fill: String, color: String) -> [String] {
      [
        pill(x - half, y, 2 * half, radius: Self.radius, fill: fill, edge: color),
        text(label.printable, x, y, Self.centred, color: color),
      ]
    }
    switch mark {
    case .subscribed:
      return [#"<path d="M\#(x - 4) \#(y - 6)l10 6l-10 6z" fill="\#(Self.ink)"/>"#]
    case .next(let value):
      return marble(value, fill: Self.fills[fillIndices[value, default: 0]], color: Self.ink)
    case .error(let error):
      return marble(Self.errorSign + error, fill: "#ffebe9", color: Self.red)
    case .completed:
      return [stroke("M\(x) \(y - 9)v18", Self.ink, width: 3)]
    case .disposed:
      return [pill(x - 5, y, 10, radius: 5, fill: "#ffffff", edge: Self.ink)]
    }
  }

  // MARK: Geometry

  private static let errorSign = "× "

  /// Sets the marks of a cell side by side.
  private static func place(_ marks: [Mark], at x: Int) -> [(
    mark: Mark, center: Int, halfWidth: Int
  )] {
    var edge: Int?
    return marks.map { mark in
      let half = halfWidth(of: mark)
      let center = (edge ?? x - min(half, radius)) + half
      edge = center + half + gap
      return (mark, center, half)
    }
  }

  private static func halfWidth(of mark: Mark) -> Int {
    switch mark {
    case .next(let value): max(radius, value.printable.columns * glyph / 2 + 8)
    case .error(let error): (errorSign + error).printable.columns * glyph / 2 + 8
    case .subscribed, .completed, .disposed: 9
    }
  }

  // MARK: Elements

  private static let centred = #"text-anchor="middle""#

  /// `y` is the middle of the text, which must be printable.
  private func text(
    _ text: String, _ x: Int, _ y: Int, _ attributes: String? = nil, color: String = ink
  ) -> String {
    let more = attributes.map { " " + $0 } ?? ""
    return #"<text x="\#(x)" y="\#(y + 4)" fill="\#(color)"\#(more)>\#(Self.escaped(text))</text>"#
  }

  private func stroke(_ path: String, _ color: String, width: Double) -> String {
    #"<path d="\#(path)" fill="none" stroke="\#(color)" stroke-width="\#(width)"/>"#
  }

  private func pill(_ left: Int, _ y: Int, _ width: Int, radius: Int, fill: String, edge: String)
    -> String
  {
    """
    <rect x="\(left)" y="\(y - radius)" width="\(width)" height="\(2 * radius)" rx="\(radius)" \
    fill="\(fill)" stroke="\(edge)"/>
    """
  }

  /// By scalar, since a `<` with a combining mark is another `Character` but still markup.
  private static func escaped(_ text: String) -> String {
    text.unicodeScalars.map { scalar in
      switch scalar {
      case "&": "&amp;"
      case "<": "&lt;"
      case ">": "&gt;"
      default: String(scalar)
      }
    }.joined()
  }
}
