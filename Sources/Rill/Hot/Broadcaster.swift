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
  @usableFromInline @exclusivity(unchecked) var hasDismissedAll = false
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
    let dismissed = gate.lock.withLock {
      isAbandoned = true
      return gate.tidyLocked { self.dismissAll() }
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
    hasDismissedAll = true
    var all: [Member<Value, Failure>] = []
    while let member = members.popFirst() { all.append(member) }
    return all
  }

  // MARK: Subscribing

  @inlinable func subscribe(_ sink: Sink<Value, Failure>) {
    let member = Member(sink)
    var replay: RingBuffer<Value>?
    let (ending, hasJoined, demand) = gate.lock.withLock {
      let isLive = self.ending == nil
      if !history.isEmpty && (isLive || replaysAfterEnd) { replay = history }
      guard isLive && !isAbandoned else { return (self.ending, false, Valve?.none) }
      if replay != nil { member.holdBackLiveEvents() }
      if gate.claim() {
        members.append(member)
        gate.releaseLocked()
      } else {
        gate.enqueueQuietly { self.members.append(member) }
      }
      return (nil, true, feeds?.valve)
    }
    // Not strong: the member holds the subscription, which must not hold it in turn.
    if hasJoined { sink.subscription.onClose { [unowned member] in self.dismiss { member } } }
    if replay != nil { member.replay(replay.take()!) }
    if let ending { sink.finish(ending) }
    if let demand { reopen(demand) }
  }

  /// `member` is alive for as long as it has not been dismissed with all the others.
  @inlinable @inline(__always) func dismiss(_ member: @escaping () -> Member<Value, Failure>) {
    gate.tidy { [self] () -> Member<Value, Failure>? in
      guard !hasDismissedAll else { return nil }
      let member = member()
      members.remove(member)
      return member
    }
  }
}
