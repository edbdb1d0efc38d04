import Rill
import RillTesting
import Testing

@testable import Shop

@MainActor @Suite struct FeedTests {
  private let server = FakeServer()
  private let feed: Feed

  init() { feed = Feed(server: server) }

  private func scroll(for seconds: Double) async {
    for _ in 0..<Int(seconds * 4) {
      feed.loadMore.execute()
      await server.pass(0.25)
    }
  }

  @Test func scrollingLoadsEachPageOnceAndStopsAtTheLast() async {
    await scroll(for: 5)
    #expect(feed.products == [tea, teapot, cup])
    #expect(server.requests.value == ["page 0", "page 1", "page 2"])
    #expect(!feed.loadMore.isEnabled.value && !feed.isLoading)
  }

  @Test func aRefreshCancelsTheNextPageAndReplacesTheList() async {
    await scroll(for: 1.5)
    server.catalogue.value = [cup, tea]
    feed.refresh.execute()
    await scroll(for: 0.75)
    #expect(feed.products == [tea] && feed.isLoading && server.cancelled.value == ["page 1"])
    await scroll(for: 2)
    #expect(feed.products == [cup, tea])
    #expect(server.requests.value == ["page 0", "page 1", "page 0", "page 1"])
  }

  @Test func aSecondRefreshReplacesTheFirstUnderOneSpinner() async {
    let spinner = feed.refresh.isExecuting.record()
    for _ in 0..<2 {
      feed.refresh.execute()
      await server.pass(0.5)
    }
    #expect(feed.products == [] && server.cancelled.value == ["page 0"])
    await server.pass(0.5)
    #expect(feed.products == [tea] && feed.problem == nil)
    #expect(spinner.values == [false, true, false])
  }

  @Test func aFailedPageKeepsTheListAndIsAskedForAgain() async {
    await scroll(for: 1)
    server.isOnline.value = false
    await scroll(for: 1)
    #expect(feed.products == [tea] && feed.problem == "You are offline.")
    server.isOnline.value = true
    feed.loadMore.execute()
    #expect(feed.problem == nil)
    await server.pass(1)
    #expect(feed.products == [tea, teapot])
  }

  @Test(arguments: [[], [tea]])
  func theEmptyStateShowsOnlyForAnEmptyShop(catalogue: [Product]) async {
    server.catalogue.value = catalogue
    let isEmpty = feed.refresh.isExecuting.map(with: feed) { feed, _ in feed.isEmpty }.record()
    feed.refresh.execute()
    await server.pass(1)
    #expect(isEmpty.values == [false, false, catalogue.isEmpty])
  }
}
