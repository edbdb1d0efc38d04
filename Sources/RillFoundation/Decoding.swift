import Foundation
import Rill

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// A decoder that reads a whole value from bytes, as `JSONDecoder` and `PropertyListDecoder` do.
public protocol DataDecoder: Sendable {
  /// Decodes one value from `data`.
  func decode<Value: Decodable>(_ type: Value.Type, from data: Data) throws -> Value
}

extension JSONDecoder: DataDecoder {}
extension PropertyListDecoder: DataDecoder {}

extension SignalSource where Value == Data {
  /// Decodes a value from each `Data`. Fails with the source's error, or with the decoder's.
  public func decode<U: Decodable & Sendable>(
    _ type: U.Type, using decoder: any DataDecoder = JSONDecoder()
  ) -> Signal<U, any Error> {
    tryMap { try decoder.decode(type, from: $0) }
  }
}

extension SignalSource where Value == String {
  /// Decodes a value from each string, such as each line of a JSON Lines file.
  public func decode<U: Decodable & Sendable>(
    _ type: U.Type, using decoder: any DataDecoder = JSONDecoder()
  ) -> Signal<U, any Error> {
    map { Data($0.utf8) }.decode(type, using: decoder)
  }
}

extension SignalSource where Value == URLSession.Reply {
  /// Decodes a value from the body of each reply.
  public func decode<U: Decodable & Sendable>(
    _ type: U.Type, using decoder: any DataDecoder = JSONDecoder()
  ) -> Signal<U, any Error> {
    map(\.data).decode(type, using: decoder)
  }
}
