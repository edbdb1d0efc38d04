import Observation
import Rill
import RillTesting
import Testing

// Everything here is on the main actor unless it says otherwise, as in a new Xcode project.

/// An ordinary type, whose members an operator's closure cannot reach.
struct Row {
  let title: String

  var shouted: String { title.uppercased() }
}

/// A model type that any thread can use.
nonisolated struct Item: Equatable {
  let name: String

  var isValid: Bool { name.count > 2 }
}

enum ShopError: Error { case soldOut }

final class Label {
  var text: String?
  var isEnabled = false
}

@Observable final class Shop {
  var basket: [Item] = []
  var hint = ""
  @ObservationIgnored private(set) lazy var buy = makeBuy()
  private let lifetime = Lifetime()

  init(arrivals: some SignalSource<Item, Never>) {
    arrivals.filter { $0.isValid }
      .subscribe { [weak self] in self?.basket.append($0) }
      .dispose(with: lifetime)
    buy.errors.map { _ in "Sold out" }.assign(to: \.hint, on: self)
    buy.outputs.subscribe(with: self) { shop, count in shop.hint = "Bought \(count)" }
  }

  private func makeBuy() -> Command<Void, Int, ShopError> {
    Command(
      enabledWhen: { [weak self] in self?.basket.isEmpty == false },
      { [weak self] () throws(ShopError) in
        guard let self, basket.count < 2 else { throw .soldOut }
        return basket.count
      })
  }
}

@Suite struct MainActorByDefaultTests {
  @Test func aViewModelTakesEventsFromTheBackgroundAndRunsItsCommand() async throws {
    let arrivals = Subject<Item, Never>()
    let shop = Shop(arrivals: arrivals.deliver(on: .serial()))
    let sizes = Signal.observing { shop.basket.count }.record()
    defer { sizes.dispose() }
    arrivals.send(Item(name: "x"))
    arrivals.send(Item(name: "tea"))
    await sizes.waitForValues(2)
    try await shop.buy.run()
    #expect(shop.hint == "Bought 1")
    shop.basket.append(Item(name: "jam"))
    await #expect(throws: CommandError.failed(ShopError.soldOut)) { try await shop.buy.run() }
    #expect(shop.hint == "Sold out")
  }

  @Test func aChainMovesToTheBackgroundMapsAndComesBack() async {
    let label = Label()
    let shown = Signal.from(["a", "b"]).deliver(on: .serial()).map { Item(name: $0 + "!") }
      .mapOnMain { Row(title: $0.name) }.filterOnMain { $0.title != "a!" }.mapOnMain { $0.shouted }
      .doOnMain { label.text = $0 }.record()
    await shown.waitForEnd()
    #expect(label.text == "B!")
  }

  @Test func propertiesLinksAndCommandsDriveAControl() {
    let (label, edits, clicks) = (Label(), Subject<String, Never>(), Subject<Void, Never>())
    let item = MutableProperty(Item(name: ""))
    var orders: [String] = []
    let order = Command<Void, Void, Never>(enabledIf: item.derived { $0.isValid }) {
      orders.append(item.value.name)
      return .empty
    }
    let lifetime = Lifetime()
    item.link(edits: edits, forward: { $0.name }, backward: Item.init, show: { label.text = $0 })
      .dispose(with: lifetime)
    order.attach(to: clicks) { label.isEnabled = $0 }.dispose(with: lifetime)
    #expect(label.text == "" && !label.isEnabled)
    edits.send("tea")
    clicks.send()
    withExtendedLifetime(lifetime) { #expect(label.isEnabled && orders == ["tea"]) }
  }

  @Test func anAsyncCommandTouchesMainActorStateInVirtualTime() async {
    let (scheduler, label) = (TestScheduler(), Label())
    let clock = scheduler.clock
    let load = Command { (title: String) in
      try await clock.sleep(for: .seconds(1))
      label.text = Row(title: title).shouted
    }
    load.execute("done")
    await scheduler.advanceAsync(by: .seconds(1))
    #expect(label.text == "DONE" && !load.isExecuting.value)
  }
}
