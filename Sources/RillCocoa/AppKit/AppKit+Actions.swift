#if os(macOS)
  import AppKit
  import Rill

  // On the protocol, so that a subclass may still declare `actions` of its own.
  extension NSObjectProtocol where Self: NSControl {
    /// Sends each time the control sends its action, and completes when it is freed.
    ///
    /// Rill is the control's target while this has subscribers. An action that you set before is
    /// still sent.
    @MainActor public var actions: Signal<Void, Never> { (self as NSControl).relayedActions }
  }

  extension NSObjectProtocol where Self: NSGestureRecognizer {
    /// Sends the recognizer each time it reports its gesture, and completes when it is freed.
    ///
    /// A handler on the main actor runs during the report, so it can read `state` and locations.
    /// Rill is the recognizer's target while this has subscribers. An action that you set before is
    /// still sent.
    @MainActor public var gestures: Signal<Self, Never> {
      values(at: (self as NSGestureRecognizer).relayedActions) { $0 }
    }
  }

  extension NSControl: ActionSender {
    typealias Action = Selector
  }

  extension NSGestureRecognizer: ActionSender {
    typealias Action = Selector
  }

  extension ActionSender where Action == Selector {
    func deliver(_ action: Selector, to target: AnyObject?) {
      _ = NSApplication.shared.sendAction(action, to: target, from: self)
    }
  }
#endif
