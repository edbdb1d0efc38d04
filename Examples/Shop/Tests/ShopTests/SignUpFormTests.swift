import Rill
import RillTesting
import Testing

@testable import Shop

@MainActor @Suite struct SignUpFormTests {
  private let server = FakeServer()
  private let form: SignUpForm

  init() { form = SignUpForm(server: server, scheduler: server.time) }

  private func fillIn(name: String) async {
    (form.name.value, form.acceptsTerms.value) = (name, true)
    (form.password.value, form.confirmation.value) = ("12345678", "12345678")
    await server.pass(2)
  }

  @Test func onlyANameThatHasSettledIsChecked() async {
    let statuses = form.nameStatus.record()
    for name in ["a", "ad", "ada", "adam", "adam"] {
      form.name.value = name
      await server.pass(0.25)
    }
    await server.pass(1)
    #expect(server.requests.value == ["check adam"])
    #expect(statuses.values == [.tooShort, .checking, .free])
  }

  @Test func theAnswerForAnEarlierNameNeverShows() async {
    form.name.value = "adam"
    await server.pass(1)
    let statuses = form.nameStatus.record()
    await fillIn(name: "ada")
    #expect(statuses.values == [.checking, .taken] && server.cancelled.value == ["check adam"])
    #expect(!form.submit.isEnabled.value)
  }

  @Test func everyFieldCanDisableTheButtonAtOnce() async {
    await fillIn(name: "grace")
    let enabled = form.submit.isEnabled.record()
    form.password.value = "1234567"
    #expect(form.passwordProblem.value == "Use at least 8 characters.")
    form.password.value = "123456789"
    #expect(form.passwordProblem.value == "The passwords differ.")
    form.confirmation.value = "123456789"
    for accepts in [false, true] { form.acceptsTerms.value = accepts }
    form.name.value = "gracie"
    #expect(enabled.values == [true, false, true, false, true, false])
  }

  @Test func aDoubleTapRegistersOnceWithWhatWasValid() async {
    await fillIn(name: "grace")
    let accounts = form.submit.outputs.record()
    for _ in 0..<2 { form.submit.execute() }
    form.name.value = "g"
    await server.pass(1)
    #expect(server.requests.value == ["check grace", "register grace 12345678"])
    #expect(accounts.values == ["grace"])
  }

  @Test func theFormSurvivesBeingOffline() async {
    let errors = form.submit.errors.record()
    server.isOnline.value = false
    await fillIn(name: "grace")
    #expect(form.nameStatus.value == .unknown)
    form.submit.execute()
    await server.pass(1)
    #expect(errors.values.count == 1 && form.submit.isEnabled.value)
    server.isOnline.value = true
    await fillIn(name: "ada")
    #expect(form.nameStatus.value == .taken)
  }
}
