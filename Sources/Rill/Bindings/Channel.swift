import Synchronization

/// A two-way connection: what is sent to one terminal comes out of the other, and never back.
///
/// The owner of the state, such as a model, takes ``leading``, and a view takes ``following``. An
/// error or completion that is sent to either reaches the subscribers of both, later ones included.
public final class Channel<Value: Sendable, Failure: Error>: Sendable {
  /// Emits what is sent to ``following``, and replays nothing.
  public let leading: ChannelTerminal<Value, Failure>

  /// Emits what is sent to ``leading``, and replays the last of it, even after the end.
  public let following: ChannelTerminal<Value, Failure>

  /// Makes a channel. Its terminals work for as long as either is held.
  public init() {
    let toLeading = ReplaySubject<Value, Failure>(capacity: 0)
    let toFollowing = ReplaySubject<Value, Failure>(capacity: 1)
    let end = ChannelEnd()
    leading = ChannelTerminal(incoming: toLeading, outgoing: toFollowing, end: end)
    following = ChannelTerminal(incoming: toFollowing, outgoing: toLeading, end: end)
  }
}

/// One end of a ``Channel``. Safe from any thread.
public struct ChannelTerminal<Value: Sendable, Failure: Error>: SignalSource, EventReceiver,
  Feedable
{
  fileprivate let incoming: ReplaySubject<Value, Failure>
  fileprivate let outgoing: ReplaySubject<Value, Failure>
  fileprivate let end: ChannelEnd

  /// What is sent to the other terminal, and the channel's ending.
  public var signal: Signal<Value, Failure> { incoming.signal }

  /// Sends `value` to the subscribers of the other terminal.
  public func send(_ value: Value) {
    if !end.isReached.load(ordering: .relaxed) { outgoing.send(value) }
  }

  /// Ends the channel with an error, at both terminals.
  public func fail(_ error: Failure) { endBoth(error) }

  /// Completes the channel, at both terminals.
  public func complete() { endBoth(nil) }

  func makeFeed() -> Subscription { outgoing.makeFeed() }

  private func endBoth(_ failure: Failure?) {
    guard !end.isReached.exchange(true, ordering: .relaxed) else { return }
    incoming.finish(failure)
    outgoing.finish(failure)
  }
}

/// Lets one ending win, so that both terminals have the same.
private final class ChannelEnd: Sendable {
  let isReached = Atomic<Bool>(false)
}
