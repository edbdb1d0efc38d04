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
  public func share(replay count: Int = 0) -> Signal<Value, Failure> {
    require(count >= 0, "share: replay must not be negative")
    let sharing = Sharing<Value, Failure>()
    return Signal(source: { [source = signal] sink in
      let (connection, subject) = sharing.join(replay: count)
      sink.subscription.addCleanUp { sharing.leave(connection) }
      connection.signal.start(sink)
      guard let subject else { return }
      source.start(
        .handlers(connection.feed) { value in
          subject.send(value)
        } onEnd: { failure in
          // First, so that a subscriber who answers the ending by subscribing starts a new connection.
          sharing.retire(connection)
          subject.finish(failure)
        })
    })
  }
}

/// The present connection of a shared signal, and how many listen to it.
private final class Sharing<Value: Sendable, Failure: Error>: Sendable {
  /// It does not hold the subject: only the source does, so both can be freed without an event.
  struct Connection {
    let signal: Signal<Value, Failure>
    let feed: Subscription
  }

  private let state = Locked<(connection: Connection?, subscribers: Int)>((nil, 0))

  init() {}

  /// Returns the subject too if the connection is new, and the caller has to start it.
  func join(replay count: Int) -> (Connection, ReplaySubject<Value, Failure>?) {
    state.withLock { state in
      state.subscribers += 1
      if let connection = state.connection { return (connection, nil) }
      let subject = ReplaySubject<Value, Failure>(capacity: count)
      let feed = subject.makeFeed()
      let connection = Connection(
        signal: subject.signal.keepingContextApart(from: feed), feed: feed)
      state.connection = connection
      return (connection, subject)
    }
  }

  func leave(_ connection: Connection) {
    let isLast = state.withLock { state in
      guard state.connection?.feed === connection.feed else { return false }
      state.subscribers -= 1
      if state.subscribers == 0 { state.connection = nil }
      return state.subscribers == 0
    }
    if isLast { connection.feed.dispose() }
  }

  func retire(_ connection: Connection) {
    state.withLock { if $0.connection?.feed === connection.feed { $0 = (nil, 0) } }
    withExtendedLifetime(connection) {}
  }
}
