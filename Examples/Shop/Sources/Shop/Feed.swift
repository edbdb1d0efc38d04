import Observation
import Rill

/// A list that loads page by page, and can be refreshed.
@MainActor @Observable final class Feed {
  private(set) var products: [Product] = []
  /// Why the last request failed. Nil again as soon as another starts.
  private(set) var problem: String?
  /// Loads the first page, in place of whatever is loading.
  let refresh: Command<Void, Page, any Error>
  /// Loads the next page. A list may execute it as often as it likes while it scrolls.
  let loadMore: Command<Void, Page, any Error>

  private let nextPage = MutableProperty<Int?>(0)

  init(server: some Server) {
    refresh = Command(whileExecuting: .restart) { try await server.page(0) }
    let canLoadMore = nextPage.combined(with: refresh.isExecuting) { $0 != nil && !$1 }
    loadMore = Command(enabledIf: canLoadMore) { [nextPage] in
      try await server.page(nextPage.value ?? 0)
    }

    refresh.executions.subscribe(with: self) { feed, _ in feed.loadMore.cancel() }
    refresh.outputs.subscribe(with: self) { feed, page in feed.show(page, after: []) }
    loadMore.outputs.subscribe(with: self) { feed, page in feed.show(page, after: feed.products) }

    Signal.merge(refresh.errors, loadMore.errors).map { "\($0)" }.assign(to: \.problem, on: self)
    Signal.merge(refresh.executions, loadMore.executions).map(to: nil)
      .assign(to: \.problem, on: self)
  }

  var isLoading: Bool { refresh.isExecuting.value || loadMore.isExecuting.value }

  /// Whether the server has said that there is nothing to show.
  var isEmpty: Bool { products.isEmpty && nextPage.value == nil }

  private func show(_ page: Page, after earlier: [Product]) {
    products = earlier + page.products
    nextPage.value = page.next
  }
}
