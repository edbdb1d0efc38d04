import Rill

extension Command where Input == Void {
  /// Puts the command on a control, without holding that.
  @MainActor func attach<Control: AnyObject>(
    to control: Control, triggers: Signal<Void, Never>,
    enabling isEnabled: ReferenceWritableKeyPath<Control, Bool>, _ fileID: StaticString,
    _ line: UInt
  ) -> any Disposable {
    attach(
      to: triggers, setEnabled: { [weak control] in control?[keyPath: isEnabled] = $0 },
      fileID: fileID, line: line)
  }
}
