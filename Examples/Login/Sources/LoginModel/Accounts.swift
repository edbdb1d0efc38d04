/// Why a login failed.
public struct LoginError: Error, Equatable {
  /// What to tell the user.
  public let message: String
}

/// A stand-in for a server. It knows one account: `ada`, with the password `lovelace`.
public struct Accounts: Sendable {
  private let roundTrip: @Sendable () async -> Void

  /// Makes accounts that answer each request when `roundTrip` has returned.
  public init(roundTrip: @escaping @Sendable () async -> Void) { self.roundTrip = roundTrip }

  /// Returns the account's nickname.
  func logIn(name: String, password: String) async throws(LoginError) -> String {
    await roundTrip()
    guard name == "ada", password == "lovelace" else {
      throw LoginError(message: "Wrong name or password.")
    }
    return "Countess"
  }
}
