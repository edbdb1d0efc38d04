#if os(macOS)
  import AppKit
  import Rill

  extension NSButton {
    /// Keeps whether the checkbox or toggle is on and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Bool>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.hasOnState, with: property, editedAt: relayedActions, fileID, line)
    }

    private var hasOnState: Bool {
      get { state == .on }
      set { state = newValue ? .on : .off }
    }
  }

  extension NSSwitch {
    /// Keeps whether the switch is on and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Bool>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.hasOnState, with: property, editedAt: relayedActions, fileID, line)
    }

    private var hasOnState: Bool {
      get { state == .on }
      set { state = newValue ? .on : .off }
    }
  }

  extension NSSlider {
    /// Keeps the slider's value and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Double>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.doubleValue, with: property, editedAt: relayedActions, fileID, line)
    }
  }

  extension NSStepper {
    /// Keeps the stepper's value and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Double>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.doubleValue, with: property, editedAt: relayedActions, fileID, line)
    }
  }

  extension NSSegmentedControl {
    /// Keeps the selected segment's index and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Int>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.selectedSegment, with: property, editedAt: relayedActions, fileID, line)
    }
  }

  extension NSDatePicker {
    /// Keeps the picker's date and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Date>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(\.dateValue, with: property, editedAt: relayedActions, fileID, line)
    }
  }
#endif
