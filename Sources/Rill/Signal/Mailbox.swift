/// Carries events from one thread to a scheduler or an actor, in order and in batches.
///
/// An ending waits behind the values. Above the high-water mark the source is asked to pause.
@usableFromInline
final class Mailbox<Value: Sendable, Failure: Error>: @unchecked Sendable {
  // Safe: `lock` guards these four, and the rest belong to the one drain that is active.
  @usableFromInline @exclusivity(unchecked) var incoming = RingBuffer<Value>()
  @usableFromInline @exclusivity(unchecked) var ending: Failure??
  /// A drain is requested or running.
  @usableFromInline @exclusivity(unchecked) var isActive = false
  /// The thread on which the drain is running a source that had paused, or zero.
  @usableFromInline @exclusivity(unchecked) var resumingThread: UInt = 0

  @usableFromInline @exclusivity(unchecked) var batch = RingBuffer<Value>()
  @usableFromInline @exclusivity(unchecked) var budget: DrainBudget

  @usableFromInline let lock = Lock()
  @usableFromInline let valve: Valve
  @usableFromInline let output: Sink<Value, Failure>
  @usableFromInline let requestDrain: (Mailbox) -> Void

  /// `requestDrain` has `drain()` called at the destination, again and again while it returns true.
  @inlinable init(
    to output: Sink<Value, Failure>, now: @escaping () -> Duration,
    requestDrain: @escaping (Mailbox) -> Void
  ) {
    valve = Valve(downstream: output.subscription.valve)
    budget = DrainBudget(now: now)
    self.output = output
    self.requestDrain = requestDrain
  }

  /// The sink for the source. Events skip the queue when it is empty and `isAtDestination`.
  @inlinable @inline(__always)
  func makeInput(isAtDestination: @escaping () -> Bool = { false }) -> Sink<Value, Failure> {
    let input = output.subscription.makeChild(valve: valve)
    return Sink(input.subscription) { [self] value in
      if isAtDestination() && isIdle { output.send(value) } else { push(value) }
    } onEnd: { [self] failure in
      input.dispose()
      if isAtDestination() && isIdle { output.finish(failure) } else { pushEnding(failure) }
    }
  }

  @inlinable var isIdle: Bool { lock.withLock { !isActive } }

  @inlinable func push(_ value: Value) {
    let (isQueued, needsDrain) = lock.withLock {
      // A source that the drain has resumed is at the destination. Were it to queue, it could
      // keep the drain from ever delivering what it had sent.
      if resumingThread != 0 && incoming.isEmpty && resumingThread == CurrentThread.id {
        return (false, false)
      }
      incoming.append(value)
      if incoming.count == Valve.highWaterMark { valve.setClosed(true) }
      return (true, activate())
    }
    if needsDrain { requestDrain(self) }
    guard !isQueued else { return }
    output.send(value)
    if budget.spend() { valve.setClosed(true) }
  }

  @inlinable func pushEnding(_ failure: Failure?) {
    let needsDrain = lock.withLock {
      ending = .some(failure)
      return activate()
    }
    if needsDrain { requestDrain(self) }
  }

  @inlinable func activate() -> Bool {
    defer { isActive = true }
    return !isActive
  }

  /// Delivers for a while. Returns true if it stopped to let others run, and must be called again.
  @inlinable func drain() -> Bool {
    budget.renew()
    while !output.isClosed {
      if budget.isSpent { return true }
      if let value = batch.popFirst() {
        output.send(value)
        budget.spend()
        continue
      }
      switch lock.withLock({ refill() }) {
      case .values: break
      case .ending(let failure):
        output.finish(failure)
        return false
      case .idle: return false
      case .pausedSource:
        valve.wake()
        lock.withLock { resumingThread = 0 }
      }
    }
    return false
  }

  @usableFromInline
  enum Refill {
    case values, pausedSource, idle
    case ending(Failure?)
  }

  @inlinable func refill() -> Refill {
    if !incoming.isEmpty {
      swap(&batch, &incoming)
      return .values
    }
    if let ending { return .ending(ending) }
    if valve.isClosed {
      valve.setClosed(false)
      resumingThread = CurrentThread.id
      return .pausedSource
    }
    isActive = false
    return .idle
  }
}
