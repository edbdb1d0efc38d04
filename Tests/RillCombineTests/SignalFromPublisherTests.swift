#if canImport(Combine)
  import Combine
  import Rill
  import RillCombine
  import RillTesting
  import Testing

  @Suite struct SignalFromPublisherTests {
    @Test func aCurrentValueArrivesBeforeSubscribeReturns() {
      let subject = CurrentValueSubject<Int, SampleError>(1)
      let recorder = Signal(publisher: subject).record()
      #expect(recorder.events == [.next(1)])
      subject.send(2)
      subject.send(completion: .failure(SampleError()))
      #expect(recorder.events == [.next(1), .next(2), .error(SampleError())])
    }

    @Test func aSlowConsumerLosesNothingOfAPassthroughSubject() {
      let (scheduler, subject) = (TestScheduler(), PassthroughSubject<Int, Never>())
      let recorder = Signal(publisher: subject).deliver(on: scheduler).record()
      for value in 1...5000 { subject.send(value) }
      subject.send(completion: .finished)
      #expect(recorder.events == [])
      scheduler.run()
      #expect(recorder.events == (1...5000).map(Event.next) + [.completed])
    }

    @Test func disposalCancelsOnlyThatSubscription() {
      var cancellations = 0
      let subject = PassthroughSubject<Int, Never>()
      let signal = Signal(publisher: subject.handleEvents(receiveCancel: { cancellations += 1 }))
      let (first, second) = (signal.record(), signal.record())
      first.dispose()
      subject.send(1)
      #expect(cancellations == 1)
      #expect(first.values == [] && second.values == [1])
      second.dispose()
    }

    @Test func aPublisherThatSendsInsideSubscribeCanBeStopped() {
      var sent = 0
      let numbers = (1...1_000_000).publisher.handleEvents(receiveOutput: { _ in sent += 1 })
      #expect(
        Signal(publisher: numbers).take(2).record().events == [.next(1), .next(2), .completed])
      #expect(sent == 2)
    }

    @Test(arguments: [true, false])
    func aSubscriptionIsCancelledOnceUnlessItHasCompleted(completes: Bool) {
      let publisher = CountingPublisher(completes: completes)
      let recorder = Signal(publisher: publisher).record()
      recorder.dispose()
      recorder.dispose()
      #expect(recorder.isCompleted == completes)
      #expect(publisher.cancellations == (completes ? 0 : 1))
    }

    @Test func aLifetimeKeepsACancellableAndCancelsItAtItsEnd() {
      let subject = PassthroughSubject<Int, Never>()
      var lifetime: Lifetime? = Lifetime()
      var values: [Int] = []
      let cancellable = subject.sink { values.append($0) }
      cancellable.dispose(with: lifetime!)
      subject.sink { values.append(-$0) }.dispose(with: lifetime!)
      subject.send(1)
      lifetime = nil
      withExtendedLifetime(cancellable) { subject.send(2) }
      #expect(values.sorted() == [-1, 1])
    }
  }

  /// Its own subscription, which unlike those of Combine notices a `cancel` after the end.
  private final class CountingPublisher: Publisher, Combine.Subscription {
    typealias Output = Int
    typealias Failure = Never

    private let completes: Bool
    private(set) var cancellations = 0

    init(completes: Bool) { self.completes = completes }

    func receive<S: Combine.Subscriber>(subscriber: S) where S.Input == Int, S.Failure == Never {
      subscriber.receive(subscription: self)
      if completes { subscriber.receive(completion: .finished) }
    }

    func request(_ demand: Subscribers.Demand) {}

    func cancel() { cancellations += 1 }
  }
#endif
