import Foundation

/// Cuts UTF-8 into lines, wherever the chunks that it comes in happen to end.
///
/// A bad line is emitted like any other, and splitting can go on after it. What is thrown is a fault
/// of the whole text.
///
/// The buffer pointers are safe: each is used only inside the `withUnsafeBytes` that made it.
struct LineSplitter {
  private static let lineFeed = UInt8(ascii: "\n")
  private static let carriageReturn = UInt8(ascii: "\r")
  private static let utf8Mark: [UInt8] = [0xEF, 0xBB, 0xBF]
  /// The UTF-32 mark for little-endian comes first, since the UTF-16 one is its beginning.
  private static let foreignMarks: [(bytes: [UInt8], encoding: String)] = [
    ([0xFF, 0xFE, 0, 0], "UTF-32"), ([0, 0, 0xFE, 0xFF], "UTF-32"),
    ([0xFF, 0xFE], "UTF-16"), ([0xFE, 0xFF], "UTF-16"),
  ]
  private static let marks = foreignMarks.map(\.bytes) + [utf8Mark]

  private let limit: Int
  private let invalidUTF8: InvalidUTF8
  private let path: String?
  /// The first bytes, for as long as they may turn out to be a byte-order mark.
  private var opening: [UInt8]? = []
  /// The beginning of a line that the last chunk did not finish. Never longer than `limit`.
  private var partial: [UInt8] = []
  /// Whether the rest of a line that is too long is still to come.
  private var isSkippingLine = false
  private var followsCarriageReturn = false
  private var lineNumber = 1

  enum Line {
    case text(String)
    /// Boxed, so that good lines do not pay for copying something as large as an error.
    indirect case bad(ReadError)

    func get() throws(ReadError) -> String {
      switch self {
      case .text(let text): return text
      case .bad(let error): throw error
      }
    }
  }

  /// Takes each line and its number, and returns whether it wants another.
  typealias Emit = (Line, _ number: Int) -> Bool

  init(limit: Int, invalidUTF8: InvalidUTF8, path: String?) {
    self.limit = limit
    self.invalidUTF8 = invalidUTF8
    self.path = path
  }

  mutating func add(_ chunk: Data, emit: Emit) throws(ReadError) {
    var rest = chunk
    while let bytes = opening, let byte = rest.popFirst() {
      let longer = bytes + [byte]
      opening = longer
      if !Self.marks.contains(where: { $0.count > longer.count && $0.starts(with: longer) }) {
        try endOpening(emit: emit)
      }
    }
    split(rest, emit: emit)
  }

  /// Emits a last line that has no line ending.
  mutating func finish(emit: Emit) throws(ReadError) {
    try endOpening(emit: emit)
    if !partial.isEmpty { _ = emit(takeLine(endingWith: .init(start: nil, count: 0)), lineNumber) }
  }

  private mutating func endOpening(emit: Emit) throws(ReadError) {
    guard let bytes = opening.take(), bytes != Self.utf8Mark else { return }
    if let mark = Self.foreignMarks.first(where: { bytes.starts(with: $0.bytes) }) {
      throw error(.unsupportedEncoding(mark.encoding))
    }
    split(Data(bytes), emit: emit)
  }

  private mutating func split(_ chunk: Data, emit: Emit) {
    chunk.withUnsafeBytes { split(bytes: $0, emit: emit) }
  }

  private mutating func split(bytes: UnsafeRawBufferPointer, emit: Emit) {
    var start = 0
    // Each is searched for again only once it has been passed, so a chunk is scanned twice in all.
    var (nextFeed, nextReturn) = (-1, -1)
    while start < bytes.count {
      if exchange(&followsCarriageReturn, with: false) && bytes[start] == Self.lineFeed {
        start += 1
        continue
      }
      if nextFeed < start { nextFeed = bytes.offset(of: Self.lineFeed, from: start) }
      if nextReturn < start { nextReturn = bytes.offset(of: Self.carriageReturn, from: start) }
      let end = min(nextFeed, nextReturn)
      let piece = UnsafeRawBufferPointer(rebasing: bytes[start..<end])
      if !isSkippingLine && piece.count > limit - partial.count {
        // Said at once, since the line may never end.
        isSkippingLine = true
        partial.removeAll()
        guard emit(.bad(error(.lineTooLong(limit: limit))), lineNumber) else { return }
      }
      guard end < bytes.count else {
        if !isSkippingLine { partial.append(contentsOf: piece) }
        return
      }
      guard exchange(&isSkippingLine, with: false) || emit(takeLine(endingWith: piece), lineNumber)
      else { return }
      // A 32-bit `Int` can run out, and that must not stop a long-lived stream.
      if lineNumber < .max { lineNumber += 1 }
      followsCarriageReturn = end == nextReturn
      start = end + 1
    }
  }

  private mutating func takeLine(endingWith piece: UnsafeRawBufferPointer) -> Line {
    let text: String?
    if partial.isEmpty {
      text = piece.withMemoryRebound(to: UInt8.self) { [invalidUTF8] in invalidUTF8.decode($0) }
    } else {
      partial.append(contentsOf: piece)
      text = partial.withUnsafeBufferPointer(invalidUTF8.decode)
      partial.removeAll()
    }
    guard let text else { return .bad(error(.invalidUTF8)) }
    return .text(text)
  }

  private func error(_ reason: ReadError.Reason) -> ReadError {
    ReadError(reason, path: path, line: lineNumber)
  }
}

extension InvalidUTF8 {
  fileprivate func decode(_ bytes: UnsafeBufferPointer<UInt8>) -> String? {
    switch self {
    case .fail: String(validating: bytes, as: UTF8.self)
    case .replace: String(decoding: bytes, as: UTF8.self)
    }
  }
}

extension UnsafeRawBufferPointer {
  /// Where `byte` next is, or `count` if nowhere. `start` must be less than `count`.
  fileprivate func offset(of byte: UInt8, from start: Int) -> Int {
    guard let base = baseAddress, let found = memchr(base + start, Int32(byte), count - start)
    else { return count }
    return base.distance(to: UnsafeRawPointer(found))
  }
}
