#if canImport(UIKit) && !os(watchOS)
  import Rill
  import UIKit

  extension NSObjectProtocol where Self: UIGestureRecognizer {
    /// Sends the recognizer each time it reports its gesture, and completes when it is freed.
    ///
    /// A handler on the main actor runs during the report, so it can read `state` and locations.
    @MainActor public var gestures: Signal<Self, Never> {
      let reports = events { recognizer, subscriber in
        let relay = ActionRelay()
        relay.fired.forward(to: subscriber)
        recognizer.addTarget(relay, action: ActionRelay.selector)
        return { $0?.removeTarget(relay, action: ActionRelay.selector) }
      }
      return values(at: reports) { $0 }
    }
  }
#endif
