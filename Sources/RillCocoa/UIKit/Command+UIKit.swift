#if canImport(UIKit) && !os(watchOS)
  import Rill
  import UIKit

  extension Command where Input == Void {
    /// Executes at each tap of `button`, which is enabled only while the command is.
    ///
    /// - Returns: The attachment, which holds the command and ends when the button is freed.
    @MainActor @discardableResult public func attach(
      to button: UIButton, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      attach(
        to: button, triggers: button.signal(for: .primaryActionTriggered), enabling: \.isEnabled,
        fileID, line)
    }

    /// Executes at each tap of `item`, which is enabled only while the command is.
    ///
    /// - Returns: The attachment, which holds the command and ends when the item is freed.
    @MainActor @discardableResult public func attach(
      to item: UIBarButtonItem, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      attach(to: item, triggers: item.relayedActions, enabling: \.isEnabled, fileID, line)
    }

    #if !os(tvOS)
      /// Executes at each pull of `control`, which spins for as long as the command executes.
      ///
      /// - Returns: The attachment, which holds the command and ends when the control is freed.
      @MainActor @discardableResult public func attach(
        to control: UIRefreshControl, fileID: StaticString = #fileID, line: UInt = #line
      ) -> any Disposable {
        control.refresh(with: self, pulls: control.signal(for: .valueChanged), fileID, line)
      }
    #endif
  }

  #if !os(tvOS)
    extension UIRefreshControl: Refreshing {}
  #endif
#endif
