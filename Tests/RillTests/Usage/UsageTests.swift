import Rill
import RillTesting
import Testing

/// Runs the client code of Usage.swift, which has to compile as it stands.
@MainActor @Suite struct UsageTests {
  private struct Server: Backend {
    func logIn(name: String, password: String) throws -> String {
      guard password == "secret" else { throw TestError(code: 401) }
      return name.uppercased()
    }

    func search(_ query: String) -> [String] { [query + "!"] }
  }

  @Test func theLoginModelFailsThenSignsInAndIsFreed() async throws {
    var model: LoginModel? = LoginModel(backend: Server())
    weak var weakModel: AnyObject?
    weakModel = model
    #expect(model?.logIn.execute().record().error != nil)
    (model!.name, model!.password) = ("ada", "mistaken")
    await #expect(throws: CommandError<any Error>.self) { try await model?.logIn.run() }
    #expect(model?.hint == "TestError(code: 401)")
    model?.password = "secret"
    try await model?.logIn.run()
    #expect(model?.hint == "Welcome, ADA")
    model = nil
    #expect(weakModel == nil)
  }

  @Test func theSearchModelShowsResultsForTheLastQuery() async {
    let scheduler = TestScheduler()
    let model = SearchModel(backend: Server(), scheduler: scheduler)
    model.query = "ri"
    model.query = "rill"
    await nextMainTurn()
    await scheduler.advanceAsync(by: .milliseconds(300))
    #expect(model.results == ["rill!"])
  }
}
