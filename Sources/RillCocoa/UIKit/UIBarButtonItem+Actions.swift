#if canImport(UIKit) && !os(watchOS)
  import Rill
  import UIKit

  // On the protocol, so that a subclass may still declare `actions` of its own.
  extension NSObjectProtocol where Self: UIBarButtonItem {
    /// Sends at each tap, and completes when the item is freed.
    ///
    /// Rill is the item's target while this has subscribers. A target that you set before is still
    /// called, but an action that has no target is not.
    @MainActor public var actions: Signal<Void, Never> { (self as UIBarButtonItem).relayedActions }
  }

  extension UIBarButtonItem: ActionSender {
    typealias Action = Selector

    // Only `UIApplication.shared` could find a missing target, and an app extension may not use it.
    func deliver(_ action: Selector, to target: AnyObject?) {
      _ = (target as? NSObject)?.perform(action, with: self, with: nil)
    }
  }
#endif
