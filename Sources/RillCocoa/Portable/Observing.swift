import Rill

extension LifetimeOwner {
  /// A signal on an object of any isolation. It holds the object weakly, and completes when that is
  /// freed. Made on the main actor, it runs `start` and its clean-up there.
  func observation<Value>(
    isolation: isolated (any Actor)?,
    _ start: @escaping (Self, Subscriber<Value, Never>) -> () -> Void
  ) -> Signal<Value, Never> {
    // Safe: a key-value observer may be added and removed on any thread, and `observing` says
    // on which threads the object is read.
    nonisolated(unsafe) let begin = { [weak self] (subscriber: Subscriber<Value, Never>) in
      if let self { return start(self, subscriber) }
      subscriber.complete()
      return {}
    }
    let observe: @Sendable (Subscriber<Value, Never>) -> @Sendable () -> Void = { subscriber in
      // Safe: as above, and it is called once.
      nonisolated(unsafe) let cleanUp = begin(subscriber)
      return { cleanUp() }
    }
    let observation =
      isolation === MainActor.shared
      ? MainActor.assumeIsolated { Signal.onMain { observe($0) } }
      : Signal { $0.onDispose(observe($0)) }
    return observation.take(during: lifetime)
  }
}
