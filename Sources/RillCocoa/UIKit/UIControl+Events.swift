#if canImport(UIKit) && !os(watchOS)
  import Rill
  import UIKit

  extension UIControl {
    /// Sends at each of `controlEvents`, and completes when the control is freed.
    ///
    /// ```swift
    /// button.signal(for: .touchUpInside).subscribe { print("tapped") }
    /// ```
    @MainActor public func signal(for controlEvents: UIControl.Event) -> Signal<Void, Never> {
      events { control, subscriber in
        let action = UIAction { _ in subscriber.send() }
        control.addAction(action, for: controlEvents)
        return { $0?.removeAction(action, for: controlEvents) }
      }
    }
  }
#endif
