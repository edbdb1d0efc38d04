#if os(macOS)
  import AppKit
  import Rill

  extension Command where Input == Void {
    /// Executes at each action of `control`, which is enabled only while the command is.
    ///
    /// - Returns: The attachment, which holds the command and ends when the control is freed.
    @MainActor @discardableResult public func attach(
      to control: NSControl, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      attach(to: control, triggers: control.relayedActions, enabling: \.isEnabled, fileID, line)
    }
  }
#endif
