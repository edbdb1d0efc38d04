import CGtk
import Foundation
import LoginModel
import Rill

guard gtk_init_check() != 0 else {
  FileHandle.standardError.write(Data("Login: cannot open a display\n".utf8))
  exit(1)
}

let script = CommandLine.arguments.contains("--scripted") ? Script() : nil
let accounts =
  script == nil ? Accounts { try? await Task.sleep(for: .seconds(1)) } : Script.accounts
let screen = LoginWindow(model: LoginViewModel(accounts: accounts))
screen.window.events("hide").subscribe { exit(0) }

// GLib's own loop would never serve the main actor, so the main actor takes turns with GLib.
Signal.interval(.milliseconds(8), on: .main).subscribe { _ in
  var budget = 100
  while budget > 0, g_main_context_iteration(nil, 0) != 0 { budget -= 1 }
  script?.report(screen)
}
RunLoop.main.run()
