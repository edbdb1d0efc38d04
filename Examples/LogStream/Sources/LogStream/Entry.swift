import Foundation

/// One good line, and the value of its key field.
struct Entry: Decodable {
  fileprivate static let keyField = CodingUserInfoKey(rawValue: "keyField")!

  let key: String
  fileprivate(set) var line = Data()

  init(from decoder: any Decoder) throws {
    let field = Field(stringValue: decoder.userInfo[Self.keyField] as? String ?? "")
    let object = try decoder.container(keyedBy: Field.self)
    do {
      key = try object.decode(String.self, forKey: field)
    } catch {
      guard let number = try? object.decode(Int.self, forKey: field) else { throw error }
      key = String(number)
    }
  }
}

/// Keeps each line's bytes in its entry, so that the server gets every field as it was written.
final class EntryDecoder: JSONDecoder, @unchecked Sendable {  // Safe: it adds no state.
  init(keyField: String) {
    super.init()
    userInfo[Entry.keyField] = keyField
  }

  override func decode<Value: Decodable>(_ type: Value.Type, from line: Data) throws -> Value {
    let value = try super.decode(type, from: line)
    guard var entry = value as? Entry else { return value }
    entry.line = line
    return entry as? Value ?? value
  }
}

private struct Field: CodingKey {
  let stringValue: String
  var intValue: Int? { nil }

  init(stringValue: String) { self.stringValue = stringValue }
  init?(intValue: Int) { nil }
}
