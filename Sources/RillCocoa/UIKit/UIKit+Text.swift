#if canImport(UIKit) && !os(watchOS)
  import Rill
  import UIKit

  extension UITextField {
    /// Sends the text after each edit by the user, and completes when the field is freed.
    @MainActor public var textChanges: Signal<String, Never> {
      values(at: edits) { $0.plainText }
    }

    /// Keeps the field's text and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<String>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.plainText, with: property, editedAt: edits, fileID, line)
    }

    private var plainText: String {
      get { text ?? "" }
      set { text = newValue }
    }

    private var edits: Signal<Void, Never> {
      textEdits(
        began: signal(for: .editingDidBegin), changed: signal(for: .editingChanged),
        ended: signal(for: .editingDidEnd)
      ) { $0.plainText }
    }
  }

  extension UITextView {
    /// Sends the text after each edit by the user, and completes when the view is freed.
    @MainActor public var textChanges: Signal<String, Never> {
      values(at: edits) { $0.plainText }
    }

    /// Keeps the view's text and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<String>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.plainText, with: property, editedAt: edits, fileID, line)
    }

    private var plainText: String {
      get { text ?? "" }
      set { text = newValue }
    }

    private var edits: Signal<Void, Never> {
      notifications(named: UITextView.textDidChangeNotification)
    }
  }
#endif
