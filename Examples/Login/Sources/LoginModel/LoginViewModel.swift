import Rill

/// All that the login screen does, with no toolkit in it.
///
/// It is on the main actor, so its command, and with that the spinner and the hint, change there.
@MainActor public final class LoginViewModel {
  /// The text of the name field.
  public let name = MutableProperty("")
  /// The text of the password field.
  public let password = MutableProperty("")
  /// Whether the name is long enough.
  public let isNameValid: Property<Bool>
  /// Whether the password is long enough.
  public let isPasswordValid: Property<Bool>
  /// Logs in, and gives the nickname. Enabled while both fields are valid and no login is running.
  public let logIn: Command<Void, String, LoginError>
  /// The welcome or the error's message. Empty until there is one, and while a login runs.
  public let hint: Property<String>

  /// Makes an empty form that logs in to `accounts`.
  public init(accounts: Accounts) {
    isNameValid = name.derived { $0.count >= 3 }
    isPasswordValid = password.derived { $0.count >= 6 }
    logIn = Command(enabledIf: isNameValid.combined(with: isPasswordValid) { $0 && $1 }) {
      [name, password] () async throws(LoginError) in
      try await accounts.logIn(name: name.value, password: password.value)
    }
    hint = Property(
      initial: "",
      then: Signal.merge([
        logIn.executions.map { _ in "" },
        logIn.outputs.map { "Welcome, \($0)!" },
        logIn.errors.map(\.message),
      ]))
  }
}
