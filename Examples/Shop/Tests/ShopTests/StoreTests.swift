import Rill
import RillTesting
import Testing

@testable import Shop

@MainActor @Suite struct StoreTests {
  private let server = FakeServer()
  private let store: Store<Search.State, Search.Action>

  init() {
    store = Store(Search.State(), reduce: Search(server: server, scheduler: server.time).reduce)
  }

  private var state: Search.State { store.state.value }

  @Test func anActionChangesTheStateAtOnceAndItsEffectLater() async {
    store.send(.typed("tea"))
    #expect(state == Search.State(query: "tea", isSearching: true))
    await server.pass(2)
    #expect(state == Search.State(query: "tea", results: [tea, teapot]))
  }

  @Test func aNewSearchCancelsTheOneBefore() async {
    for (query, pause) in [("t", 0.1), ("te", 1), ("teap", 2), ("c", 1), ("", 2)] {
      store.send(.typed(query))
      await server.pass(pause)
      #expect(state.results == (["teap", "c"].contains(query) ? [teapot] : []))
    }
    #expect(server.requests.value == ["search te", "search teap", "search c"])
    #expect(server.cancelled.value == ["search te", "search c"] && state == Search.State())
  }

  @Test func aFailedEffectDoesNotEndTheStore() async {
    for isOnline in [false, true] {
      server.isOnline.value = isOnline
      store.send(.typed("cup"))
      await server.pass(2)
      #expect(state.problem == (isOnline ? nil : "You are offline."))
    }
    #expect(state.results == [cup])
  }

  @Test func favouritesAreSavedSideBySideAndARefusedOneIsTakenBack() async {
    for product in [tea, cup] {
      store.send(.toggledFavourite(product))
      await server.pass(0.5)
    }
    #expect(state.favourites == [tea, cup])
    server.isOnline.value = false
    await server.pass(0.5)
    #expect(state.favourites == [tea] && server.cancelled.value == [])
  }

  @Test func anActionFromASubscriberIsReducedAfterTheOneThatCausedIt() {
    store.state.filter { $0.query == "a" }.subscribe(with: store) { store, _ in
      store.send(.typed("b"))
    }
    let queries = store.state.map(\.query).record()
    store.send(.typed("a"))
    #expect(queries.values == ["", "a", "b"])
  }
}
