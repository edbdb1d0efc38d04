import Foundation
import Rill
import RillFoundation
import RillTesting
import Testing

/// One at a time, since all properties hear of every change through the default center.
@Suite(.serialized) final class UserDefaultsTests {
  struct Window: Codable, Equatable {
    var title: String?
    var size = [1.5, 2]
    var isOpen = true
  }

  static let suite = "RillFoundationTests"
  /// LeakSanitizer sees an object's table of weak references only through a weak reference.
  /// Safe: it is never changed.
  nonisolated(unsafe) static weak var center = NotificationCenter.default
  let defaults: UserDefaults
  let key = UUID().uuidString

  init() throws {
    defaults = try #require(UserDefaults(suiteName: Self.suite))
    _ = Self.center
  }

  deinit {
    defaults.removeObject(forKey: key)
    defaults.synchronize()
  }

  private func setFromElsewhere(_ value: Any?) {
    defaults.set(value, forKey: key)
    NotificationCenter.default.post(name: UserDefaults.didChangeNotification, object: defaults)
  }

  @Test func eachChangeReachesEverySideOnce() {
    let properties = (0..<2).map { _ in defaults.property(forKey: key, default: 7) }
    let recorders = properties.map { $0.record() }
    #expect(defaults.object(forKey: key) == nil)
    properties[0].value = 1
    #expect(defaults.integer(forKey: key) == 1)
    setFromElsewhere(2)
    setFromElsewhere(nil)
    #expect(recorders.map(\.values) == [[7, 1, 2, 7], [7, 1, 2, 7]])
    withExtendedLifetime(properties) { #expect(defaults.object(forKey: key) == nil) }
  }

  @Test func valuesSurviveTheirProperty() {
    func check<Value: Codable & Equatable & Sendable>(_ value: Value, default fallback: Value) {
      defaults.removeObject(forKey: key)
      defaults.property(forKey: key, default: fallback).value = value
      #expect(defaults.property(forKey: key, default: fallback).value == value)
    }
    check(true, default: false)
    check(1, default: 0)
    check(2.0, default: 0.5)
    check(0.1, default: 0.5)
    check("é", default: "")
    check(Data([1, 2]), default: Data())
    check(Date(timeIntervalSince1970: 5), default: .distantPast)
    check(["a": [Window(title: "b"), Window()]], default: [:])
    check(Int?.none, default: 3)
  }

  @Test func nilRemovesTheKeyAndNaNSettles() {
    let properties = (0..<2).map { _ in defaults.property(forKey: key, default: Double?.none) }
    properties[0].value = .nan
    #expect(properties[1].value?.isNaN == true)
    properties[1].value = nil
    #expect(properties[0].value == nil && defaults.object(forKey: key) == nil)
  }

  @Test func aValueOfAnotherTypeIsReportedOnceAndLeftAlone() {
    let errors = Locked(0)
    setFromElsewhere("seven")
    let property = defaults.property(forKey: key, default: 7) { _ in errors.withLock { $0 += 1 } }
    setFromElsewhere("seven")
    #expect(property.value == 7 && errors.withLock { $0 } == 1)
    #expect(defaults.string(forKey: key) == "seven")
  }

  @Test func allIsFreedWithTheProperty() {
    weak var captured: Locked<Int>?
    do {
      let object = Locked(0)
      captured = object
      _ = defaults.property(forKey: key, default: 7) { _ in object.withLock { $0 += 1 } }
    }
    #expect(captured == nil)
  }
}
