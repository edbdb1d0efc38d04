extension SignalSource {
  /// Sends each value, and completion, `interval` later and on `scheduler`.
  ///
  /// ```text
  /// source     -a-b--|
  /// delay(2s)  ---a-b--|
  /// ```
  ///
  /// An error is passed on at once, and discards the values that wait. When many do, the source is
  /// asked to pause.
  @inlinable
  public func delay(_ interval: Duration, on scheduler: some Scheduler) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] sink in
      source.start(DelayLine(sink, interval: interval, on: scheduler).makeInput())
    })
  }
}

/// One subscription to `delay`: a queue, and one timer for whatever is at its front.
///
/// Only the timer and an error pass the gate, so values are always sent from the scheduler.
@usableFromInline
final class DelayLine<Value: Sendable, Failure: Error, Time: Scheduler> {
  /// A value, or nil for completion.
  @usableFromInline typealias Entry = (arrival: Duration, value: Value?)

  @usableFromInline let sink: Sink<Value, Failure>
  @usableFromInline let junction: Junction
  @usableFromInline let valve: Valve
  @usableFromInline let interval: Duration
  @usableFromInline let scheduler: Time

  // `lock` guards the rest.
  @usableFromInline let lock = Lock()
  @usableFromInline @exclusivity(unchecked) var queue = RingBuffer<Entry>()
  @usableFromInline @exclusivity(unchecked) var hasTimer = false

  @inlinable init(_ sink: Sink<Value, Failure>, interval: Duration, on scheduler: Time) {
    self.sink = sink
    self.interval = interval
    self.scheduler = scheduler
    junction = Junction(sink.subscription)
    valve = Valve(downstream: junction.gate)
  }

  @inlinable func makeInput() -> Sink<Value, Failure> {
    let input = junction.makeInput(valve: valve)
    return Sink(input.subscription) { [self] value in
      add(.some(value))
    } onEnd: { [self] failure in
      input.dispose()
      guard let failure else { return add(nil) }
      withExtendedLifetime(lock.withLock { queue.takeAll() }) {}
      junction.gate.run { [sink] in sink.finish(failure) }
    }
  }

  @inlinable func add(_ value: Value?) {
    let now = scheduler.now
    let hadTimer = lock.withLock {
      queue.append((now, value))
      if queue.count == Valve.highWaterMark { valve.setClosed(true) }
      return exchange(&hasTimer, with: true)
    }
    if !hadTimer { sleep(for: interval) }
  }

  @inlinable func sleep(for delay: Duration) {
    junction.schedule(on: scheduler, after: delay) { [self] in sendDue() }
  }

  /// Sends a limited batch, so that a flood leaves the scheduler time for other work.
  @inlinable func sendDue() {
    let now = scheduler.now
    for _ in 0..<Valve.highWaterMark {
      guard !sink.isClosed else { return }
      guard let entry = lock.withLock({ takeDue(at: now) }) else { break }
      guard let value = entry.value else { return sink.finish() }
      sink.send(value)
    }
    let (nextArrival, madeRoom) = lock.withLock {
      hasTimer = !queue.isEmpty
      let madeRoom = valve.isClosed && queue.count < Valve.highWaterMark
      if madeRoom { valve.setClosed(false) }
      return (queue.first?.arrival, madeRoom)
    }
    if let nextArrival { sleep(for: interval.remaining(after: scheduler.now - nextArrival)) }
    if madeRoom { junction.gate.afterLeaving(valve.wake) }
  }

  @inlinable func takeDue(at now: Duration) -> Entry? {
    guard let arrival = queue.first?.arrival else { return nil }
    return interval.remaining(after: now - arrival) > .zero ? nil : queue.popFirst()
  }
}
