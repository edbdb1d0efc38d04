#if canImport(Combine)
  import Combine
  import Rill

  extension Signal {
    /// Makes a signal that subscribes to `publisher` for each subscription, and cancels on disposal.
    ///
    /// It asks for every value at once, because a `PassthroughSubject` drops what has not been
    /// asked for. So it is never paused, and its values queue in front of a slow consumer.
    ///
    /// As in Combine, the publisher's closures run on the thread that subscribes or sends, and the
    /// compiler does not check that they may.
    public init(publisher: some Publisher<Value, Failure>) {
      // Safe: Combine's publishers take subscribers, and are cancelled, on any thread.
      nonisolated(unsafe) let publisher = AnyPublisher(publisher)
      self.init { publisher.subscribe(Forwarder(to: $0)) }
    }
  }

  /// Unlike `sink`, it can cancel a publisher that is still sending inside `subscribe`.
  private final class Forwarder<Input: Sendable, Failure: Error>: Combine.Subscriber {
    private let subscriber: Rill.Subscriber<Input, Failure>
    /// What disposal has to cancel. A subscription that has completed needs no cancelling.
    private let upstream = Locked<(any Combine.Subscription)?>(nil)

    init(to subscriber: Rill.Subscriber<Input, Failure>) { self.subscriber = subscriber }

    func receive(subscription: any Combine.Subscription) {
      upstream.withLock { $0 = subscription }
      subscriber.onDispose { [upstream] in upstream.withLock { $0.take() }?.cancel() }
      if !subscriber.isDisposed { subscription.request(.unlimited) }
    }

    func receive(_ input: Input) -> Subscribers.Demand {
      subscriber.send(input)
      return .none
    }

    func receive(completion: Subscribers.Completion<Failure>) {
      _ = upstream.withLock { $0.take() }
      switch completion {
      case .finished: subscriber.complete()
      case .failure(let error): subscriber.fail(error)
      }
    }
  }
#endif
