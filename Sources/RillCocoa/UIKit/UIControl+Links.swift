#if canImport(UIKit) && !os(watchOS)
  import Rill
  import UIKit

  extension UISegmentedControl {
    /// Keeps the selected segment's index and `property` equal, starting from the property's value.
    ///
    /// - Returns: The link, which holds neither side and ends when either is freed.
    @MainActor @discardableResult public func link(
      with property: MutableProperty<Int>, fileID: StaticString = #fileID, line: UInt = #line
    ) -> any Disposable {
      link(
        \.selectedSegmentIndex, with: property, editedAt: signal(for: .valueChanged), fileID, line)
    }
  }

  #if !os(tvOS)
    extension UISwitch {
      /// Keeps whether the switch is on and `property` equal, starting from the property's value.
      ///
      /// - Returns: The link, which holds neither side and ends when either is freed.
      @MainActor @discardableResult public func link(
        with property: MutableProperty<Bool>, fileID: StaticString = #fileID, line: UInt = #line
      ) -> any Disposable {
        link(\.isOn, with: property, editedAt: signal(for: .valueChanged), fileID, line)
      }
    }

    extension UISlider {
      /// Keeps the slider's value and `property` equal, starting from the property's value.
      ///
      /// - Returns: The link, which holds neither side and ends when either is freed.
      @MainActor @discardableResult public func link(
        with property: MutableProperty<Float>, fileID: StaticString = #fileID, line: UInt = #line
      ) -> any Disposable {
        link(\.value, with: property, editedAt: signal(for: .valueChanged), fileID, line)
      }
    }

    extension UIStepper {
      /// Keeps the stepper's value and `property` equal, starting from the property's value.
      ///
      /// - Returns: The link, which holds neither side and ends when either is freed.
      @MainActor @discardableResult public func link(
        with property: MutableProperty<Double>, fileID: StaticString = #fileID, line: UInt = #line
      ) -> any Disposable {
        link(\.value, with: property, editedAt: signal(for: .valueChanged), fileID, line)
      }
    }

    extension UIDatePicker {
      /// Keeps the picker's date and `property` equal, starting from the property's value.
      ///
      /// - Returns: The link, which holds neither side and ends when either is freed.
      @MainActor @discardableResult public func link(
        with property: MutableProperty<Date>, fileID: StaticString = #fileID, line: UInt = #line
      ) -> any Disposable {
        link(\.date, with: property, editedAt: signal(for: .valueChanged), fileID, line)
      }
    }
  #endif
#endif
