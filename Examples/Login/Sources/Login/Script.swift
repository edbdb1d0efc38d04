import CGtk
import Dispatch
import Foundation
import LoginModel

/// With `--scripted`, lets a test see what the widgets show and decide when the server answers.
final class Script {
  /// Prints `request`, and answers when a line comes on standard input.
  static let accounts = Accounts {
    say("request")
    await withCheckedContinuation { continuation in
      DispatchQueue.global().async {
        _ = readLine()
        continuation.resume()
      }
    }
  }

  private var lastSaid: [String: String] = [:]

  /// Prints each fact that has changed. They are read from GTK, and not from the view model.
  func report(_ screen: LoginWindow) {
    let controls = ["name": screen.name, "password": screen.password, "button": screen.button]
    var facts = ["hint": "[\(screen.hint.label)]", "focus": "none"]
    for (name, control) in controls {
      var (x, y) = (0.0, 0.0)
      let width = gtk_widget_get_width(control.pointer)
      gtk_widget_translate_coordinates(
        control.pointer, screen.window.pointer, Double(width) - 10, 10, &x, &y)
      if width > 0 { facts["\(name)-at"] = "\(Int(x)) \(Int(y))" }
      let state = gtk_widget_get_state_flags(control.pointer).rawValue
      if state & GTK_STATE_FLAG_FOCUS_WITHIN.rawValue != 0 { facts["focus"] = name }
    }
    facts["name"] = "[\(screen.name.text)]"
    facts["password"] = "[\(screen.password.text)]"
    facts["button"] = screen.button.isEnabled ? "enabled" : "disabled"
    facts["spinner"] = screen.spinner.isSpinning ? "on" : "off"
    for (name, fact) in facts where lastSaid[name] != fact { Self.say("\(name) \(fact)") }
    lastSaid = facts
  }

  private nonisolated static func say(_ line: String) {
    FileHandle.standardOutput.write(Data("\(line)\n".utf8))
  }
}
