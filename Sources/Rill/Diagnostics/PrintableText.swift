extension String {
  /// This text on one line, with escapes for whatever is invisible or could act on its surroundings.
  ///
  /// The result is also valid in XML, once markup is escaped.
  package var printable: String {
    var result = ""
    for character in self {
      // A mark with no base would join whatever is drawn before it.
      let isDetached = character.unicodeScalars.first?.isJoining ?? false
      for scalar in character.unicodeScalars {
        switch scalar {
        case "\\": result += #"\\"#
        case "\n": result += #"\n"#
        case "\r": result += #"\r"#
        case "\t": result += #"\t"#
        case _ where isDetached || scalar.isHidden && !scalar.isJoining:
          result += "\\u{\(String(scalar.value, radix: 16, uppercase: true))}"
        default: result.unicodeScalars.append(scalar)
        }
      }
    }
    return result
  }

  /// How many columns of a terminal printable text takes.
  package var columns: Int { reduce(0) { $0 + $1.columns } }

  /// This text, filled up to `width` columns.
  package func padded(to width: Int, with filler: Character = " ") -> String {
    self + String(repeating: filler, count: Swift.max(0, width - columns))
  }
}

extension Character {
  fileprivate var columns: Int {
    if isASCII { return 1 }
    let isEmoji =
      unicodeScalars.contains { $0.properties.isEmojiPresentation }
      || unicodeScalars.contains("\u{FE0F}") && unicodeScalars.first?.properties.isEmoji == true
    return isEmoji ? 2 : unicodeScalars.reduce(0) { $0 + ($1.isJoining ? 0 : $1.isWide ? 2 : 1) }
  }
}

extension Unicode.Scalar {
  /// The blocks whose East Asian width is wide or full, emoji aside.
  private static let wideBlocks: [ClosedRange<UInt32>] = [
    0x1100...0x115F, 0x2329...0x232A, 0x2E80...0x303E, 0x3041...0xA4CF, 0xA960...0xA97F,
    0xAC00...0xD7A3, 0xF900...0xFAFF, 0xFE10...0xFE19, 0xFE30...0xFE6F, 0xFF01...0xFF60,
    0xFFE0...0xFFE6, 0x16FE0...0x1B2FF, 0x1F200...0x1F2FF, 0x20000...0x3FFFD,
  ]

  fileprivate var isWide: Bool { Self.wideBlocks.contains { $0.contains(value) } }

  /// Whether it takes no room, as part of the character before it.
  fileprivate var isJoining: Bool {
    switch value {
    case 0x200C, 0x200D, 0xE0020...0xE007F: true  // Joiners, and the tags of emoji flags.
    case 0x1160...0x11FF, 0xD7B0...0xD7FF: true  // The vowels and finals of Hangul.
    default: [.nonspacingMark, .enclosingMark].contains(properties.generalCategory)
    }
  }

  fileprivate var isHidden: Bool {
    properties.isNoncharacterCodePoint
      || [.control, .format, .lineSeparator, .paragraphSeparator].contains(
        properties.generalCategory)
  }
}
