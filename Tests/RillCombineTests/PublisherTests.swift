#if canImport(Combine)
  import Combine
  import Rill
  import RillCombine
  import RillTesting
  import Testing

  @Suite struct PublisherTests {
    @Test func aPropertysValueArrivesBeforeSinkReturns() {
      let name = MutableProperty("Ada")
      var names: [String] = []
      let cancellable = name.publisher.sink { names.append($0) }
      #expect(names == ["Ada"])
      name.value = "Grace"
      cancellable.cancel()
      name.value = "Edsger"
      #expect(names == ["Ada", "Grace"])
    }

    @Test func eachSubscriberGetsARunOfItsOwn() {
      let publisher = Signal<Int, SampleError>.from([1, 2]).publisher
      for consumer in [Consumer(demand: .unlimited), Consumer(demand: .max(2))] {
        publisher.subscribe(consumer)
        #expect(consumer.events == [.next(1), .next(2), .completed])
      }
    }

    @Test func demandPausesASourceThatCanWait() {
      let produced = MutableProperty(0)
      let source = Signal<Int, SampleError>.from(1...1_000_000).map { value in
        produced.value = value
        return value
      }
      let consumer = Consumer(demand: .max(2))
      source.publisher.subscribe(consumer)
      #expect(consumer.events == [.next(1), .next(2)])
      consumer.subscription?.request(.max(1000))
      #expect(consumer.events == (1...1002).map(Event.next))
      #expect(produced.value == 1003)
      consumer.subscription?.cancel()
    }

    @Test func theDemandThatAValueReturnsIsAdded() {
      let consumer = Consumer(demand: .max(1)) { $0 < 3 ? .max(1) : .none }
      Signal<Int, SampleError>.from(1...10).publisher.subscribe(consumer)
      #expect(consumer.events == [.next(1), .next(2), .next(3)])
      consumer.subscription?.cancel()
    }

    @Test func aHotSourcesValuesAndErrorWaitUntilTheyAreAskedFor() {
      let subject = Rill.Subject<Int, SampleError>()
      let consumer = Consumer(demand: .none)
      subject.publisher.subscribe(consumer)
      for value in 1...1000 { subject.send(value) }
      subject.fail(SampleError())
      #expect(consumer.events == [])
      consumer.subscription?.request(.unlimited)
      #expect(consumer.events == (1...1000).map(Event.next) + [.error(SampleError())])
    }

    @Test func anOperatorOfCombineStopsAnEndlessSource() {
      let consumer = Consumer(demand: .unlimited)
      Signal<Int, SampleError>.from(1...).publisher.prefix(2).subscribe(consumer)
      #expect(consumer.events == [.next(1), .next(2), .completed])
    }

    @Test func cancellingReleasesTheSourceAndTheSubscriber() {
      let (scheduler, subject) = (TestScheduler(), Rill.Subject<Int, SampleError>())
      let source = scheduler.track(subject)
      var consumer: Consumer? = Consumer(demand: .unlimited)
      let isFreed = { [weak consumer] in consumer == nil }
      source.publisher.subscribe(consumer!)
      let subscription = consumer.take()?.subscription
      scheduler.advance(by: .seconds(2))
      #expect(!isFreed())
      subscription?.cancel()
      #expect(isFreed())
      scheduler.expect(source, subscriptions: ["^-!"])
    }

    @Test func thereAndBackKeepsTheRulesOfAnOperator() {
      OperatorSuite().check(expecting: [1, 2, 3]) { Signal(publisher: $0.publisher) }
    }
  }

  /// A subscriber that asks only for what a test tells it to.
  private final class Consumer: Combine.Subscriber {
    typealias Input = Int
    typealias Failure = SampleError

    private(set) var events: [Event<Int, SampleError>] = []
    private(set) var subscription: (any Combine.Subscription)?
    private let demand: Subscribers.Demand
    private let more: (Int) -> Subscribers.Demand

    init(demand: Subscribers.Demand, more: @escaping (Int) -> Subscribers.Demand = { _ in .none }) {
      (self.demand, self.more) = (demand, more)
    }

    func receive(subscription: any Combine.Subscription) {
      self.subscription = subscription
      if demand != .none { subscription.request(demand) }
    }

    func receive(_ input: Int) -> Subscribers.Demand {
      events.append(.next(input))
      return more(input)
    }

    func receive(completion: Subscribers.Completion<SampleError>) {
      guard case .failure(let error) = completion else { return events.append(.completed) }
      events.append(.error(error))
    }
  }
#endif
