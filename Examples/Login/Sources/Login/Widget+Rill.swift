import CGtk
import Rill

// The whole adapter between Rill and GTK. Another toolkit needs the same four things.
extension Widget {
  /// The clicks of a button.
  var clicks: Signal<Void, Never> { events("clicked") }

  /// The text of a field, after each change.
  var textChanges: Signal<String, Never> { events("changed").mapOnMain { self.text } }

  /// Keeps a field and `property` equal.
  func link(with property: MutableProperty<String>) -> any Disposable {
    property.link(edits: textChanges) { self.text = $0 }
  }

  /// Makes a button execute `command`, and be enabled while that is.
  func attach<Output, Failure>(_ command: Command<Void, Output, Failure>) -> any Disposable {
    command.attach(to: clicks) { self.isEnabled = $0 }
  }

  /// Each emission of a GTK signal that has no arguments.
  func events(_ name: String) -> Signal<Void, Never> {
    .onMain { subscriber in
      let handler = self.connect(name) { subscriber.send() }
      return { self.disconnect(handler) }
    }
  }
}
