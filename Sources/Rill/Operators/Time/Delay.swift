extension SignalSource {
  /// Sends each value, and completion, `interval` later and on `scheduler`.
  ///
  /// ```text
  /// source     -a-b--|
  /// delay(2s)  ---a-b--|
  /// ```
  ///
  /// An error is passed on at once, and discards the values that wait. The source is asked to pause
  /// when 65,536 wait, or when 256 are overdue.
  public func delay(_ interval: Duration, on scheduler: some Scheduler) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] sink in
      source.start(DelayLine(sink, interval: interval, on: scheduler).makeInput())
    })
  }
}

/// One subscription to `delay`: a queue, and one timer for whatever is at its front.
///
/// Only the timer and an error pass the gate, so values are always sent from the scheduler.
private final class DelayLine<Value: Sendable, Failure: Error> {
  /// A value, or nil for completion.
  typealias Entry = (arrival: Duration, value: Value?)

  let sink: Sink<Value, Failure>
  let junction: Junction
  let interval: Duration
  let scheduler: any Scheduler

  /// Belongs to the gate's owner.
  var isAwaitingRoom = false

  // `lock` guards the rest.
  let lock = Lock()
  let queue: PausingQueue<Entry>
  var hasTimer = false
  /// It has reached its limit, and not yet come down to a quarter of it.
  var isFull = false

  init(_ sink: Sink<Value, Failure>, interval: Duration, on scheduler: any Scheduler) {
    self.sink = sink
    self.interval = interval
    self.scheduler = scheduler
    junction = Junction(sink.subscription)
    // Not for a consumer, since a pause below holds the values back whatever its reason is.
    queue = PausingQueue(waitingFor: .work, downstream: junction.gate, limit: 65_536)
  }

  func makeInput() -> Sink<Value, Failure> {
    let input = junction.makeInput(valve: queue.valve)
    return Sink(input.subscription) { [self] value in
      add(.some(value))
    } onEnd: { [self] failure in
      input.dispose()
      guard let failure else { return add(nil) }
      junction.gate.run { [self, now = scheduler.now] in
        // What only a pause has held back comes first, as it would for a consumer that keeps up.
        while isAwaitingRoom, let entry = lock.withLock({ takeDue(at: now) }) {
          if let value = entry.value { sink.send(value) }
        }
        withExtendedLifetime(lock.withLock { queue.takeAll() }) {}
        sink.finish(failure)
      }
    }
  }

  func add(_ value: Value?) {
    let now = scheduler.now
    let hadTimer = lock.withLock {
      queue.append((now, value))
      if queue.count >= queue.valve.limit { isFull = true }
      if isBehind(at: now) { queue.valve.close(for: .work) }
      return exchange(&hasTimer, with: true)
    }
    if !hadTimer { sleep(for: interval) }
  }

  func sleep(for delay: Duration) {
    junction.schedule(on: scheduler, after: delay) { [self] in sendDue() }
  }

  /// Sends a limited batch, so that a flood leaves the scheduler time for other work.
  func sendDue() {
    let now = scheduler.now
    isAwaitingRoom = false
    for _ in 0..<Valve.defaultLimit {
      guard !sink.hasEnded else { return }
      if sink.subscription.shouldPause && !isNearlyDone {
        isAwaitingRoom = true
        return sink.subscription.whenReady { self.sleep(for: .zero) }
      }
      guard let entry = lock.withLock({ takeDue(at: now) }) else { break }
      guard let value = entry.value else { return sink.finish() }
      sink.send(value)
    }
    let (nextArrival, madeRoom) = lock.withLock {
      hasTimer = !queue.isEmpty
      return (hasTimer ? queue[0].arrival : nil, !isBehind(at: now) && reopenUnlessFull())
    }
    if let nextArrival { sleep(for: interval.remaining(after: scheduler.now - nextArrival)) }
    if madeRoom { junction.gate.afterLeaving(queue.valve.wake) }
  }

  /// Whether what is left is sent in a pause too, as a short collection is.
  var isNearlyDone: Bool {
    guard let length = sink.subscription.lengthOfShortSource else { return false }
    return lock.withLock {
      !queue.isEmpty && queue.count <= length + 1 && queue[queue.count - 1].value == nil
    }
  }

  func reopenUnlessFull() -> Bool {
    guard isFull else { return queue.valve.stopClosing(for: .work) }
    isFull = !queue.reopenIfRoom()
    return !isFull
  }

  func takeDue(at now: Duration) -> Entry? { isDue(0, at: now) ? queue.removeFirst() : nil }

  /// Whether the scheduler cannot keep up. Values that are not due yet are no backlog.
  func isBehind(at now: Duration) -> Bool { isDue(Valve.defaultLimit - 1, at: now) }

  func isDue(_ offset: Int, at now: Duration) -> Bool {
    offset < queue.count && interval.remaining(after: now - queue[offset].arrival) <= .zero
  }
}
