/// Distinct good lines with skewed keys: the first is fatal, each tenth an error, the rest info.
func sampleLines(_ count: Int) -> [String] {
  (0..<count).map { id in
    let level = id == 0 ? "fatal" : id.isMultiple(of: 10) ? "error" : "info"
    return #"{"id": \#(id), "level":"\#(level)", "more":{"at":"café","price":1.10}}"#
  }
}

/// The lines, each with its ending.
func text(of lines: [String]) -> String { lines.map { $0 + "\n" }.joined() }
