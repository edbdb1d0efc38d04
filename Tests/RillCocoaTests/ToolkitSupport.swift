#if canImport(ObjectiveC)
  import Foundation
  import Rill
  import Testing

  /// The target of an action that an app has set itself.
  @MainActor final class AppTarget: NSObject {
    private(set) var calls = 0

    @objc func act(_ sender: AnyObject?) { calls += 1 }
  }

  /// Checks that a control shows its property, and that an edit by the user comes back.
  @MainActor func expectLink<Value: Equatable & Sendable>(
    _ link: (MutableProperty<Value>) -> any Disposable, shows initial: Value,
    thenTakes edited: Value,
    read: () -> Value, edit: (Value) -> Void, sourceLocation: SourceLocation = #_sourceLocation
  ) {
    let property = MutableProperty(initial)
    let link = link(property)
    #expect(read() == initial, sourceLocation: sourceLocation)
    edit(edited)
    #expect(property.value == edited, sourceLocation: sourceLocation)
    property.value = initial
    #expect(read() == initial, sourceLocation: sourceLocation)
    link.dispose()
  }
#endif
