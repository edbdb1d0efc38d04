import Rill
import RillTesting

@testable import Shop

nonisolated let tea = Product(name: "tea", cents: 400)
nonisolated let teapot = Product(name: "teapot", cents: 2500)
nonisolated let cup = Product(name: "cup", cents: 700)

nonisolated struct Offline: Error, CustomStringConvertible {
  let description = "You are offline."
}

/// Answers each request after one second of virtual time. A page holds one product.
nonisolated struct FakeServer: Server {
  let time = TestScheduler()
  let catalogue = MutableProperty([tea, teapot, cup])
  let isOnline = MutableProperty(true)
  let requests = MutableProperty<[String]>([])
  let cancelled = MutableProperty<[String]>([])

  func page(_ number: Int) async throws -> Page {
    try await roundTrip("page \(number)")
    let rest = catalogue.value.dropFirst(number)
    return Page(products: Array(rest.prefix(1)), next: rest.count > 1 ? number + 1 : nil)
  }

  func isFree(name: String) async throws -> Bool {
    try await roundTrip("check \(name)")
    return name != "ada"
  }

  func register(name: String, password: String) async throws {
    try await roundTrip("register \(name) \(password)")
  }

  func search(_ query: String) async throws -> [Product] {
    try await roundTrip("search \(query)")
    return catalogue.value.filter { $0.name.hasPrefix(query) }
  }

  func setFavourite(_ product: Product, to isFavourite: Bool) async throws {
    try await roundTrip("\(isFavourite ? "like" : "unlike") \(product.name)")
  }

  func shippingFee(for order: Order) async throws -> Int {
    try await roundTrip("quote \(order.subtotal) \(order.postcode)")
    return 100 * order.quantities.values.reduce(0, +)
  }

  func place(_ order: Order) async throws { try await roundTrip("place \(order.subtotal)") }

  /// Moves time on, and lets the main actor keep up.
  @MainActor func pass(_ seconds: Double) async { await time.advanceAsync(by: .seconds(seconds)) }

  private func roundTrip(_ request: String) async throws {
    requests.modify { $0.append(request) }
    do { try await time.clock.sleep(for: .seconds(1)) } catch {
      cancelled.modify { $0.append(request) }
      throw error
    }
    guard isOnline.value else { throw Offline() }
  }
}
