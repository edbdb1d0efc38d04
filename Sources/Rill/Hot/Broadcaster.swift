/// The inside of every subject: its subscribers, what it replays, and how it ended.
///
/// Joining, leaving and sending all take their turn at one gate, so a subscriber gets exactly the
/// values that were sent after it joined. Subscriptions hold this and not the subject, which can
/// therefore be freed; the subject's `deinit` calls `abandon`.
@usableFromInline
final class Broadcaster<Value: Sendable, Failure: Error>: @unchecked Sendable {
  @usableFromInline let gate = Gate()
  @usableFromInline let capacity: Int
  @usableFromInline let replaysAfterEnd: Bool

  // Safe: the gate's lock guards these, which are ahead of the deliveries that are queued...
  @usableFromInline @exclusivity(unchecked) var history = RingBuffer<Value>()
  @usableFromInline @exclusivity(unchecked) var ending: Failure??
  @usableFromInline @exclusivity(unchecked) var isAbandoned = false
  @usableFromInline @exclusivity(unchecked) var feeds: Subscription?

  // ...and these belong to the gate's owner.
  @usableFromInline @exclusivity(unchecked) var members = LinkedList<Member<Value, Failure>>()
  /// Closed while every subscriber is paused. Nil until something feeds the subject.
  @usableFromInline @exclusivity(unchecked) var demand: Valve?

  @inlinable init(capacity: Int, replaysAfterEnd: Bool = true) {
    self.capacity = capacity
    self.replaysAfterEnd = replaysAfterEnd
  }

  @inlinable var signal: Signal<Value, Failure> { Signal(source: { self.subscribe($0) }) }

  /// The last value that was committed, whether or not it has been delivered.
  @inlinable var latest: Value? { gate.lock.withLock { history.last } }

  // MARK: Sending

  /// Sends a value that is not kept. After the end there is nobody left to get it.
  @inlinable @inline(__always) func broadcast(_ value: Value) {
    guard gate.tryEnter() else { return gate.runContended { self.deliver(value) } }
    deliver(value)
    gate.leave()
  }

  /// Keeps a value for replay, and sends it.
  @inlinable @inline(__always) func commit(_ value: Value) {
    var evicted: Value?
    let turn: Gate.Turn? = gate.lock.withLock {
      guard case .none = ending else { return nil }
      if history.count == capacity { evicted = history.popFirst() }
      if capacity > 0 { history.append(value) }
      return gate.claim() ? .now : .queued(gate.enqueue { self.deliver(value) })
    }
    gate.take(turn) { deliver(value) }
    withExtendedLifetime(evicted) {}
  }

  @inlinable func finish(_ failure: Failure?) {
    var sources: Subscription?
    let turn: Gate.Turn? = gate.lock.withLock {
      guard case .none = ending else { return nil }
      (ending, sources) = (.some(failure), feeds)
      return gate.claim() ? .now : .queued(gate.enqueue { self.deliverEnding(failure) })
    }
    gate.take(turn) { deliverEnding(failure) }
    sources?.dispose()
  }

  /// Lets go of the subscribers without an event, after those that are on their way.
  @inlinable func abandon() {
    StackGuard.check()
    let dismissed = gate.lock.withLock {
      isAbandoned = true
      return gate.tidyLocked(self) { $0.dismissAll() }
    }
    withExtendedLifetime(dismissed) {}
  }

  @inlinable @inline(__always) func deliver(_ value: Value) {
    members.allSatisfy { member in
      member.send(value)
      return true
    }
    if demand != nil { pauseFeedsIfNobodyHasRoom() }
  }

  @inlinable func deliverEnding(_ failure: Failure?) {
    for member in dismissAll() { member.finish(failure) }
  }

  @inlinable func dismissAll() -> [Member<Value, Failure>] {
    var all: [Member<Value, Failure>] = []
    while let member = members.popFirst() {
      member.sink.subscription.forgetSource()
      all.append(member)
    }
    return all
  }

  // MARK: Subscribing

  @inlinable func subscribe(_ sink: Sink<Value, Failure>) {
    let member = Member(sink, of: self)
    sink.subscription.holdSource { member.broadcaster.dismiss(member) }
    var replay: RingBuffer<Value>?
    let (ending, hasJoined, demand) = gate.lock.withLock {
      let isLive = self.ending == nil
      if !history.isEmpty && (isLive || replaysAfterEnd) { replay = history }
      guard isLive && !isAbandoned && !sink.isClosed else {
        return (self.ending, false, Valve?.none)
      }
      if replay != nil { member.holdBackLiveEvents() }
      gate.tidyLocked(member) { $0.broadcaster.members.append($0) }
      return (nil, true, feeds?.valve)
    }
    if !hasJoined { sink.subscription.forgetSource() }
    if replay != nil { member.replay(replay.take()!) }
    if let ending { sink.finish(ending) }
    if let demand { reopen(demand) }
  }

  @inlinable func dismiss(_ member: Member<Value, Failure>) {
    gate.tidy(member) { $0.broadcaster.members.remove($0) }
  }
}
