extension SignalSource {
  /// Shares one subscription while anybody listens, replaying its last `count` values.
  ///
  /// ```text
  /// first   ^-a-b-c-|
  /// second     ^b-c-|
  /// third             ^-a-b-c-|
  /// ```
  ///
  /// After an error or completion, or when everybody has left, the next subscriber starts afresh.
  /// The source pauses only when all subscribers have, so a slow one beside a fast one needs
  /// `buffer`.
  @inlinable public func share(replay count: Int = 0) -> Signal<Value, Failure> {
    require(count >= 0, "share: replay must not be negative")
    let sharing = Sharing<Value, Failure>()
    return Signal(source: { [source = signal] sink in
      let (run, subject) = sharing.join(replay: count)
      sink.subscription.onClose { sharing.leave(run) }
      run.signal.start(sink)
      guard let subject else { return }
      source.start(
        .handlers(run.feed) { value in
          subject.send(value)
        } onEnd: { failure in
          // First, so that a subscriber who answers the ending by subscribing starts a new run.
          sharing.retire(run)
          subject.finish(failure)
        })
    })
  }
}

/// The present run of a shared signal, and how many listen to it.
@usableFromInline
final class Sharing<Value: Sendable, Failure: Error>: Sendable {
  /// It does not hold the subject: only the source does, so both can be freed without an event.
  @usableFromInline
  struct Run {
    @usableFromInline let signal: Signal<Value, Failure>
    @usableFromInline let feed: Subscription
  }

  private let state = Locked<(run: Run?, subscribers: Int)>((nil, 0))

  @usableFromInline init() {}

  /// Returns the subject too if the run is new, and the caller has to start it.
  @usableFromInline func join(replay count: Int) -> (Run, ReplaySubject<Value, Failure>?) {
    state.withLock { state in
      state.subscribers += 1
      if let run = state.run { return (run, nil) }
      let subject = ReplaySubject<Value, Failure>(capacity: count)
      let run = Run(signal: subject.signal, feed: subject.makeFeed())
      state.run = run
      return (run, subject)
    }
  }

  @usableFromInline func leave(_ run: Run) {
    let isLast = state.withLock { state in
      guard state.run?.feed === run.feed else { return false }
      state.subscribers -= 1
      if state.subscribers == 0 { state.run = nil }
      return state.subscribers == 0
    }
    if isLast { run.feed.dispose() }
  }

  @usableFromInline func retire(_ run: Run) {
    state.withLock { if $0.run?.feed === run.feed { $0 = (nil, 0) } }
    withExtendedLifetime(run) {}
  }
}
