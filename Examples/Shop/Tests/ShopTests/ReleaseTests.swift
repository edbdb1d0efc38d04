import Rill
import RillTesting
import Testing

@testable import Shop

/// Each screen is closed while it waits for the server.
@MainActor @Suite struct ReleaseTests {
  private let server = FakeServer()

  private func expectToBeFreed<Model: AnyObject>(
    _ make: () -> Model, cancelling requests: [String], after use: (Model) -> Void
  ) async {
    var model: Model? = make()
    weak var closed: Model?
    closed = model
    use(model!)
    await server.pass(0.5)
    model = nil
    #expect(closed == nil)
    await server.pass(1)
    #expect(server.requests.value.count == 1 && server.cancelled.value == requests)
  }

  @Test func theFeedIsFreedWhileItsCommandRunsOn() async {
    let make = { Feed(server: server) }
    await expectToBeFreed(make, cancelling: []) { $0.refresh.execute() }
  }

  @Test func theFormStopsItsCheck() async {
    let make = { SignUpForm(server: server, scheduler: server.time) }
    await expectToBeFreed(make, cancelling: ["check grace"]) { $0.name.value = "grace" }
  }

  @Test func theStoreStopsItsEffects() async {
    let search = Search(server: server, scheduler: server.time)
    let make = { Store(Search.State(), reduce: search.reduce) }
    await expectToBeFreed(make, cancelling: ["search tea"]) { $0.send(.typed("tea")) }
  }

  @Test func theCartStopsItsQuote() async {
    let make = { Cart(server: server, scheduler: server.time) }
    await expectToBeFreed(make, cancelling: ["quote 400 10115"]) {
      $0.add(of: tea)
      $0.postcode.value = "10115"
    }
  }
}

#if MainActorByDefault
  /// This compiles only if the trait has taken effect.
  @Test func unmarkedCodeIsOnTheMainActor() { #expect(Feed(server: FakeServer()).products == []) }
#endif
