// Plain data is `nonisolated`, so that operators can use it under main-actor default isolation.

nonisolated struct Product: Hashable {
  let name: String
  let cents: Int
}

nonisolated struct Page {
  let products: [Product]
  /// The number of the page after this one, if there is one.
  let next: Int?
}

nonisolated struct Order: Equatable {
  var quantities: [Product: Int] = [:]
  var postcode = ""

  var subtotal: Int { quantities.reduce(0) { $0 + $1.key.cents * $1.value } }
  var canBeShipped: Bool { !quantities.isEmpty && postcode.count == 5 }

  /// A negative `count` takes that many out.
  mutating func add(_ count: Int, of product: Product) {
    let quantity = quantities[product, default: 0] + count
    quantities[product] = quantity > 0 ? quantity : nil
  }
}

/// The shop's back end. It is ordinary async code, and knows nothing of Rill.
nonisolated protocol Server: Sendable {
  func page(_ number: Int) async throws -> Page
  func isFree(name: String) async throws -> Bool
  func register(name: String, password: String) async throws
  func search(_ query: String) async throws -> [Product]
  func setFavourite(_ product: Product, to isFavourite: Bool) async throws
  func shippingFee(for order: Order) async throws -> Int
  func place(_ order: Order) async throws
}
