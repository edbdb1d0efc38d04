/// Recorded entries as a grid: a row for each subscription, and a column for each distinct time.
struct TimelineChart {
  typealias Mark = SignalLog.Entry.Kind

  struct Row {
    /// Printable.
    let label: String
    /// By column.
    var cells: [Int: [Mark]] = [:]
    var firstColumn = Int.max
    var lastColumn = 0
    var hasEnded = false
  }

  private struct RowKey: Hashable {
    let name: String
    let subscription: Int
  }

  static let axisLabel = "seconds"

  /// Ascending, and never empty, since it includes zero.
  let times: [Duration]
  let rows: [Row]

  init(_ entries: [SignalLog.Entry], resolution: Duration, rowOrder: [String]) {
    let rounded = entries.map { $0.time.rounded(to: resolution) }
    times = Set(rounded + [.zero]).sorted()
    let columns = Dictionary(uniqueKeysWithValues: Swift.zip(times, 0...))
    let repeatedNames = Set(entries.lazy.filter { $0.subscription > 1 }.map(\.name))

    var keys: [RowKey] = []
    var rows: [RowKey: Row] = [:]
    func makeRow(_ key: RowKey) -> Row {
      keys.append(key)
      let number = repeatedNames.contains(key.name) ? " #\(key.subscription)" : ""
      return Row(label: key.name.printable + number)
    }
    for (entry, time) in Swift.zip(entries, rounded) {
      let key = RowKey(name: entry.name, subscription: entry.subscription)
      rows[key, default: makeRow(key)].add(entry.kind, at: columns[time, default: 0])
    }
    func rank(_ key: RowKey) -> Int { rowOrder.firstIndex(of: key.name) ?? rowOrder.count }
    self.rows = keys.sorted { rank($0) < rank($1) }.compactMap { rows[$0] }
  }

  var labelColumns: Int { rows.reduce(Self.axisLabel.columns) { max($0, $1.label.columns) } }

  /// The width of each column: what its label and its cells need, or more to keep time to scale.
  ///
  /// They add up to no more than `total`, unless their needs do.
  func columnWidths(total: Int, label: (String) -> Int, cell: ([Mark]) -> Int) -> [Int] {
    var needs = times.map { label($0.secondsText()) }
    for row in rows {
      for (column, marks) in row.cells { needs[column] = max(needs[column], cell(marks)) }
    }
    guard let first = times.first, let last = times.last, first < last else { return needs }
    let shares = Swift.zip(times, times.dropFirst()).map { ($1 - $0) / (last - first) } + [0]
    func widths(scale: Int) -> [Int] {
      Swift.zip(needs, shares).map { max($0, Int(($1 * Double(scale)).rounded())) }
    }
    // The greatest scale that fits. The cap keeps an absurd total from being filled.
    var (fitting, tooGreat) = (0, min(total, 10_000) + 1)
    while fitting + 1 < tooGreat {
      let scale = (fitting + tooGreat) / 2
      if widths(scale: scale).reduce(0, +) <= total { fitting = scale } else { tooGreat = scale }
    }
    return widths(scale: fitting)
  }
}

extension TimelineChart.Row {
  fileprivate mutating func add(_ mark: TimelineChart.Mark, at column: Int) {
    cells[column, default: []].append(mark)
    firstColumn = min(firstColumn, column)
    lastColumn = max(lastColumn, column)
    switch mark {
    case .subscribed, .next: break
    case .error, .completed, .disposed: hasEnded = true
    }
  }
}
