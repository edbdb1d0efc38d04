#if os(macOS)
  import AppKit
  import Rill

  extension NSTextField {
    /// Sends the text after each edit by the user, and completes when the field is freed.
    @MainActor public var textChanges: Signal<String, Never> {
      values(at: edits) { $0.stringValue }
    }

    /// Keeps the field's text and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<String>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.stringValue, with: property, editedAt: edits, fileID, line)
    }

    private var edits: Signal<Void, Never> {
      notifications(named: NSControl.textDidChangeNotification)
    }
  }

  extension NSTextView {
    /// Sends the text after each edit by the user, and completes when the view is freed.
    @MainActor public var textChanges: Signal<String, Never> {
      values(at: edits) { $0.string }
    }

    /// Keeps the view's text and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<String>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.string, with: property, editedAt: edits, fileID, line)
    }

    private var edits: Signal<Void, Never> { notifications(named: NSText.didChangeNotification) }
  }
#endif
