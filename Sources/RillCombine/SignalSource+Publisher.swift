#if canImport(Combine)
  import Combine
  import Rill

  extension SignalSource {
    /// The events, as a Combine publisher. Each subscriber gets a subscription of its own.
    ///
    /// Nothing moves to another thread, so a property's value arrives before `sink` returns. A
    /// source that can wait is paused while there is no demand. The values of one that cannot are
    /// kept until they are asked for, and an error or completion waits behind them.
    public var publisher: AnyPublisher<Value, Failure> {
      AnyPublisher(SignalPublisher(source: signal))
    }
  }

  private struct SignalPublisher<Output: Sendable, Failure: Error>: Publisher {
    let source: Signal<Output, Failure>

    func receive<Downstream: Combine.Subscriber>(subscriber: Downstream)
    where Downstream.Input == Output, Downstream.Failure == Failure {
      let demand = DemandSubscription<Output, Failure>()
      // First, so that the subscriber can stop a source that sends before `start` returns.
      subscriber.receive(subscription: SignalSubscription(demand))
      // Safe: Combine lets any thread call a subscriber, one at a time, as the handler is called.
      nonisolated(unsafe) let downstream = AnySubscriber(subscriber)
      demand.start(source) { [weak demand] event in
        switch event {
        case .next(let value):
          let more = downstream.receive(value)
          if more != .none { demand?.request(more.max ?? .max) }
        case .error(let error): downstream.receive(completion: .failure(error))
        case .completed: downstream.receive(completion: .finished)
        }
      }
    }
  }

  private final class SignalSubscription<Value: Sendable, Failure: Error>: Combine.Subscription {
    private let demand: DemandSubscription<Value, Failure>

    init(_ demand: DemandSubscription<Value, Failure>) { self.demand = demand }

    func request(_ more: Subscribers.Demand) { demand.request(more.max ?? .max) }

    func cancel() { demand.dispose() }
  }
#endif
