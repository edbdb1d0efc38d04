import Rill
import RillTesting
import Testing

@testable import Shop

@MainActor @Suite struct CartTests {
  private let server = FakeServer()
  private let cart: Cart

  init() {
    cart = Cart(server: server, scheduler: server.time)
    cart.postcode.value = "10115"
  }

  @Test func aTotalNeverMixesANewOrderWithAnOldFee() async {
    let (subtotals, totals) = (cart.subtotal.record(), cart.total.record())
    for product in [tea, cup] {
      cart.add(of: product)
      #expect(!cart.checkOut.isEnabled.value)
      await server.pass(1)
    }
    #expect(subtotals.values == [0, 400, 1100] && totals.values == [nil, 500, nil, 1300])
  }

  @Test func onlyTheLatestOrderThatCanBeShippedIsQuoted() async {
    cart.add(2, of: tea)
    for postcode in ["8033", "80331", "80331"] {
      await server.pass(0.5)
      cart.postcode.value = postcode
      #expect(cart.quoting.isActive.value == (postcode.count == 5))
    }
    await server.pass(0.5)
    #expect(server.requests.value == ["quote 800 10115", "quote 800 80331"])
    #expect(server.cancelled.value == ["quote 800 10115"])
    #expect(cart.total.value == 1000 && !cart.quoting.isActive.value)
  }

  @Test func aFailedQuoteIsReportedAndCanBeTriedAgain() async {
    let alerts = cart.errors.map { "\($0)" }.record()
    server.isOnline.value = false
    cart.add(of: tea)
    await server.pass(1)
    #expect(alerts.values == ["You are offline."])
    #expect(cart.total.value == nil && !cart.quoting.isActive.value)
    server.isOnline.value = true
    cart.retryQuote()
    await server.pass(1)
    #expect(cart.total.value == 500)
  }

  @Test func undoTakesBackOneChangeAtATimeAndLeavesThePostcode() {
    let (quantities, canUndo) = (cart.quantities.record(), cart.canUndo.record())
    cart.add(2, of: tea)
    cart.add(-1, of: cup)
    cart.add(-2, of: tea)
    cart.postcode.value = "80331"
    for _ in 0..<3 { cart.undo() }
    #expect(quantities.values == [[:], [tea: 2], [:], [tea: 2], [:]])
    #expect(canUndo.values == [false, true, false] && cart.postcode.value == "80331")
  }

  @Test func checkingOutOrdersOnceAndKeepsWhatWasAddedMeanwhile() async {
    cart.add(of: tea)
    await server.pass(1)
    for _ in 0..<2 { cart.checkOut.execute() }
    cart.add(of: cup)
    await server.pass(2)
    #expect(server.requests.value.filter { $0.hasPrefix("place") } == ["place 400"])
    #expect(cart.quantities.value == [cup: 1] && cart.total.value == 800 && !cart.canUndo.value)
  }

  @Test func aFailedCheckoutKeepsTheCart() async {
    let alerts = cart.errors.record()
    cart.add(of: tea)
    await server.pass(1)
    server.isOnline.value = false
    cart.checkOut.execute()
    await server.pass(1)
    #expect(alerts.values.count == 1 && cart.quantities.value == [tea: 1])
    #expect(cart.checkOut.isEnabled.value)
  }
}
