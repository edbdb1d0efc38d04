#if canImport(ObjectiveC)
  import Foundation
  import Rill

  extension NSObjectProtocol where Self: NSObject {
    /// Sends the value at `keyPath` on subscription, and again after each change.
    ///
    /// ```swift
    /// progress.signal(for: \.fractionCompleted).assign(to: fraction)
    /// ```
    ///
    /// The property must support key-value observing; in Swift, mark it `@objc dynamic`. The first
    /// value is read on the main actor if you call this there, and otherwise on the thread that
    /// subscribes. Later values are read on the thread that makes the change.
    ///
    /// - Returns: A signal that does not hold this object, and completes when it is freed.
    public func signal<Value>(
      for keyPath: KeyPath<Self, Value>, isolation: isolated (any Actor)? = #isolation
    ) -> Signal<Value, Never> {
      // Safe: a key path never changes, and one that can be observed captures nothing.
      nonisolated(unsafe) let keyPath = keyPath
      return observation(isolation: isolation) { object, subscriber in
        // The change's `newValue` is nil for an enum, so the object is read instead.
        let token = object.observe(keyPath, options: [.initial]) { object, _ in
          subscriber.send(object[keyPath: keyPath])
        }
        return { token.invalidate() }
      }
    }
  }
#endif
