import Foundation

/// One line of JSON Lines.
///
/// `JSONDecoder` may say no more than "not valid JSON", even of 1.5 for an `Int`. Its errors about
/// the line as a whole are therefore given words that say what to mend.
struct JSONLine {
  /// Decodes from any JSON whose structure is sound.
  private struct AnyValue: Decodable {
    init(from _: any Decoder) {}
  }

  private static let syntaxErrorDescription = "The given data was not valid JSON."

  private let text: String

  init(_ text: String) { self.text = text }

  var isBlank: Bool { firstCharacter == nil }

  func decode<Value: Decodable>(_ type: Value.Type, using decoder: JSONDecoder) throws -> Value {
    // The decoder would take such a line for UTF-16 or UTF-32, and misread it, since it was cut
    // from the text in the middle of a character.
    guard !text.utf8.prefix(4).contains(0) else {
      throw Self.corrupted(
        "not valid JSON: it has NUL bytes, as UTF-16 does; the text must be UTF-8")
    }
    do {
      return try decoder.decode(type, from: Data(text.utf8))
    } catch DecodingError.dataCorrupted(let context)
      where context.debugDescription == Self.syntaxErrorDescription
    {
      throw Self.corrupted(syntaxFault(using: decoder), underlying: context.underlyingError)
    } catch DecodingError.typeMismatch(let expected, let context)
      where context.codingPath.isEmpty && firstCharacter == "["
    {
      let advice = "an array, where \(type) was expected; put each element on a line of its own"
      throw DecodingError.typeMismatch(expected, .init(codingPath: [], debugDescription: advice))
    }
  }

  private func syntaxFault(using decoder: JSONDecoder) -> String {
    guard (try? decoder.decode(AnyValue.self, from: Data(text.utf8))) == nil else {
      return "a number does not fit its type, such as 1.5 for an Int, "
        + "or a number or a string is malformed"
    }
    return "not valid JSON: \(likelyMistake)"
  }

  private var likelyMistake: String {
    let advice = "put one whole value on each line"
    return switch (firstCharacter, lastCharacter) {
    case ("{", "}"), ("[", "]"):
      "look for NaN, Infinity, single or missing quotes, a missing comma, or a second value"
    case ("{", ","), ("[", ","):
      "it ends with a comma, as in an array or in pretty-printed JSON; \(advice)"
    case ("[", _):
      "an array begins here and does not end the line; put each element on a line of its own"
    case ("{", _):
      "an object begins here and does not end the line, as if cut short or pretty-printed; \(advice)"
    default:
      "it begins with \(String(firstCharacter ?? " ").debugDescription) and is not one whole value"
    }
  }

  private var firstCharacter: Unicode.Scalar? {
    text.unicodeScalars.first(where: Self.isNotPadding)
  }
  private var lastCharacter: Unicode.Scalar? { text.unicodeScalars.last(where: Self.isNotPadding) }

  private static func isNotPadding(_ character: Unicode.Scalar) -> Bool {
    character != " " && character != "\t"
  }

  private static func corrupted(_ description: String, underlying: (any Error)? = nil)
    -> DecodingError
  {
    .dataCorrupted(
      .init(codingPath: [], debugDescription: description, underlyingError: underlying))
  }
}
