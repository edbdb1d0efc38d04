import CGtk

/// As much of a GTK widget as the example needs. There is no Rill in here.
final class Widget {
  let pointer: UnsafeMutablePointer<GtkWidget>

  init(_ pointer: UnsafeMutablePointer<GtkWidget>) {
    self.pointer = pointer
    g_object_ref_sink(pointer)
  }

  isolated deinit { g_object_unref(pointer) }

  /// The widget as one of its C subclasses. The caller knows which it is.
  func cast<Subclass>() -> UnsafeMutablePointer<Subclass> { UnsafeMutablePointer(opaque) }

  /// The same, for a subclass whose fields are private.
  var opaque: OpaquePointer { OpaquePointer(pointer) }

  var isEnabled: Bool {
    get { gtk_widget_get_sensitive(pointer) != 0 }
    set { gtk_widget_set_sensitive(pointer, newValue ? 1 : 0) }
  }

  /// Of a field.
  var text: String {
    get { String(cString: gtk_editable_get_text(opaque)) }
    set { gtk_editable_set_text(opaque, newValue) }
  }

  /// Of a field: false makes it yellow.
  var looksValid: Bool {
    get { gtk_widget_has_css_class(pointer, "invalid") == 0 }
    set { (newValue ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(pointer, "invalid") }
  }

  /// Of a label.
  var label: String {
    get { String(cString: gtk_label_get_text(opaque)) }
    set { gtk_label_set_text(opaque, newValue) }
  }

  /// Of a spinner.
  var isSpinning: Bool {
    get { gtk_spinner_get_spinning(opaque) != 0 }
    set { gtk_spinner_set_spinning(opaque, newValue ? 1 : 0) }
  }

  /// Calls `action` at each emission of the GTK signal `name`, which has no arguments.
  func connect(_ name: String, _ action: @escaping () -> Void) -> gulong {
    // Safe: GTK owns one reference to the handler, and gives it back to `release` on disconnection.
    let call: @convention(c) (gpointer, gpointer) -> Void = { _, handler in
      Unmanaged<Handler>.fromOpaque(handler).takeUnretainedValue().action()
    }
    let release: GClosureNotify = { handler, _ in Unmanaged<Handler>.fromOpaque(handler!).release()
    }
    return g_signal_connect_data(
      pointer, name, unsafeBitCast(call, to: GCallback.self),
      Unmanaged.passRetained(Handler(action)).toOpaque(), release, GConnectFlags(rawValue: 0))
  }

  func disconnect(_ handler: gulong) { g_signal_handler_disconnect(pointer, handler) }
}

private nonisolated final class Handler {
  let action: () -> Void

  init(_ action: @escaping () -> Void) { self.action = action }
}
