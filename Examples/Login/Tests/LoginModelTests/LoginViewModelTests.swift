import LoginModel
import Rill
import RillTesting
import Testing

@MainActor @Suite struct LoginViewModelTests {
  private let scheduler = TestScheduler()
  private let model: LoginViewModel

  init() {
    let clock = scheduler.clock
    model = LoginViewModel(accounts: Accounts { try? await clock.sleep(for: .seconds(2)) })
  }

  private func fillIn(_ name: String, _ password: String) {
    (model.name.value, model.password.value) = (name, password)
  }

  @Test(arguments: [
    ("", "", false, false), ("ad", "123456", false, true), ("ada", "12345", true, false),
    ("ada", "123456", true, true),
  ])
  func theButtonIsEnabledWhileBothFieldsAreValid(
    name: String, password: String, isNameValid: Bool, isPasswordValid: Bool
  ) {
    fillIn(name, password)
    #expect(model.isNameValid.value == isNameValid)
    #expect(model.isPasswordValid.value == isPasswordValid)
    #expect(model.logIn.isEnabled.value == (isNameValid && isPasswordValid))
  }

  @Test func theSpinnerShowsUntilTheWelcome() async {
    fillIn("ada", "lovelace")
    model.logIn.execute()
    await scheduler.advanceAsync(by: .milliseconds(1999))
    #expect(model.logIn.isExecuting.value && !model.logIn.isEnabled.value)
    await scheduler.advanceAsync(by: .milliseconds(1))
    #expect(!model.logIn.isExecuting.value && model.hint.value == "Welcome, Countess!")
  }

  @Test func aFailureShowsItsMessageAndTheNextTapClearsItAndWorks() async {
    let hints = model.hint.record()
    for password in ["babbage", "lovelace"] {
      fillIn("ada", password)
      model.logIn.execute()
      await scheduler.advanceAsync(by: .seconds(2))
    }
    #expect(hints.values == ["", "", "Wrong name or password.", "", "Welcome, Countess!"])
  }

  @Test func aDoubleTapLogsInOnce() async {
    let welcomes = model.logIn.outputs.record()
    fillIn("ada", "lovelace")
    model.logIn.execute()
    #expect(model.logIn.execute().record().error == .disabled)
    await scheduler.advanceAsync(by: .seconds(2))
    #expect(welcomes.values == ["Countess"])
  }
}

/// With no test scheduler, so that the server answers on another thread.
@MainActor @Test func theSpinnerAndTheHintChangeOnTheMainActor() async throws {
  let model = LoginViewModel(accounts: Accounts { await Task.yield() })
  let shown = combineLatest(model.logIn.isExecuting, model.hint) { isSpinning, hint in
    MainActor.assertIsolated()
    return isSpinning ? "spinner" : hint
  }.distinctUntilChanged().record()
  (model.name.value, model.password.value) = ("ada", "lovelace")
  try await model.logIn.run()
  #expect(shown.values == ["", "spinner", "Welcome, Countess!"])
}
