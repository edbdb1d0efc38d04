import Foundation
import Rill

extension UserDefaults {
  /// A property that is kept equal to the value for `key`, for as long as the property lives.
  ///
  /// Values are stored as property-list objects, so an `Int` here is what `integer(forKey:)` reads.
  /// Nothing is written until the property is changed. Changes from elsewhere are noticed through
  /// `didChangeNotification`, which on Linux other properties post but `set(_:forKey:)` does not.
  ///
  /// - Parameters:
  ///   - key: The key in these defaults.
  ///   - fallback: The value while the key is missing, or holds something of another type.
  ///   - onError: Told of a stored value that cannot be decoded, or a new one that cannot be encoded.
  /// - Returns: The property. Keep it for as long as you need it.
  public func property<Value: Codable & Equatable>(
    forKey key: String, default fallback: Value,
    onError: @escaping @Sendable (any Error) -> Void = { _ in }
  ) -> MutableProperty<Value> {
    let entry = DefaultsEntry(defaults: self, key: key, fallback: fallback, onError: onError)
    let property = MutableProperty(entry.agreed)
    // One subject for both sides, so that comparing and copying never overlap or nest.
    let changes = Subject<Void, Never>()
    changes.subscribe { [weak property] in
      if let property { entry.reconcile(with: property) }
    }
    // Only the property's subscription holds this, so the observer goes when the property does.
    let lifetime = Lifetime()
    NotificationCenter.default.signal(for: UserDefaults.didChangeNotification)
      .forward(to: changes).dispose(with: lifetime)
    property.subscribe { _ in withExtendedLifetime(lifetime) { changes.send() } }
    return property
  }
}

/// One key's side of the link with a property.
///
/// Safe: `UserDefaults` is thread-safe, and calls of `reconcile` never overlap.
private final class DefaultsEntry<Value: Codable & Equatable & Sendable>: @unchecked Sendable {
  private let defaults: UserDefaults
  private let key: String
  private let fallback: Value
  private let onError: @Sendable (any Error) -> Void
  /// What the property held when the two sides were last compared.
  private(set) var agreed: Value
  /// What the key read as then, or nil if it could not be decoded.
  private var stored: Value?

  init(
    defaults: UserDefaults, key: String, fallback: Value,
    onError: @escaping @Sendable (any Error) -> Void
  ) {
    self.defaults = defaults
    self.key = key
    self.fallback = fallback
    self.onError = onError
    agreed = fallback
    stored = fallback
    if reload() { agreed = stored ?? fallback }
  }

  /// Copies whichever side has changed to the other.
  func reconcile(with property: MutableProperty<Value>) {
    let value = property.value
    if Self.differ(value, agreed) {
      agreed = value
      do { try write(value) } catch { onError(error) }
      _ = reload()
    } else if reload(), Self.differ(stored ?? fallback, agreed) {
      agreed = stored ?? fallback
      property.value = agreed
    }
  }

  /// Reads the key, and returns whether it has changed.
  private func reload() -> Bool {
    let before = stored
    do {
      stored = .some(try read())
    } catch {
      stored = nil
      if before != nil { onError(error) }
    }
    return Self.differ(stored, before)
  }

  // A property list cannot be a lone number or string, so values travel in an array of one.
  private func read() throws -> Value {
    guard let object = defaults.object(forKey: key) else { return fallback }
    let data = try PropertyListSerialization.data(
      fromPropertyList: [object], format: .binary, options: 0)
    return try PropertyListDecoder().decode([Value].self, from: data)[0]
  }

  private func write(_ value: Value) throws {
    let data = try PropertyListEncoder().encode([value])
    let object = (try PropertyListSerialization.propertyList(from: data, format: nil) as? [Any])?[0]
    // The encoder's spelling of nil. It is stored only where a missing key would read otherwise.
    let isAbsent = object as? String == "$null" && value == fallback
    defaults.set(isAbsent ? nil : object, forKey: key)
    #if !canImport(Darwin)
      // Here `set` neither saves nor announces.
      defaults.synchronize()
      NotificationCenter.default.post(name: UserDefaults.didChangeNotification, object: defaults)
    #endif
  }

  /// A value with a NaN in it is not equal to itself, and must not be copied to and fro for ever.
  private static func differ(_ one: Value?, _ other: Value?) -> Bool {
    guard one != one else { return one != other }
    let encoder = PropertyListEncoder()
    encoder.outputFormat = .xml
    return (try? encoder.encode([one])) != (try? encoder.encode([other]))
  }
}
