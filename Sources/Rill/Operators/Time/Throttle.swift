extension SignalSource {
  /// Sends at most one value in each `interval`. A value after a quiet time is sent at once.
  ///
  /// ```text
  /// source                       -abc-----d-|
  /// throttle(3s, latest: true)   -a--c----d-|
  /// throttle(3s, latest: false)  -a-------d-|
  /// ```
  ///
  /// Of the values that come too soon, the last is sent when the interval is over if `latest` is
  /// true, and none if it is false. Completion waits for such a value. An error is passed on at
  /// once, and discards it.
  @inlinable
  public func throttle(_ interval: Duration, latest: Bool, on scheduler: some Scheduler) -> Signal<
    Value, Failure
  > {
    Signal(source: { [source = signal] sink in
      let throttler = Throttler(sink, interval: interval, on: scheduler)
      throttler.junction.start(source) { value in
        throttler.offer(value, mayWait: latest)
      } onEnd: { failure in
        throttler.end(failure)
      }
    })
  }
}

/// One subscription to `throttle`. Its state belongs to the gate's owner.
@usableFromInline
final class Throttler<Value: Sendable, Failure: Error, Time: Scheduler> {
  @usableFromInline let sink: Sink<Value, Failure>
  @usableFromInline let junction: Junction
  @usableFromInline let interval: Duration
  @usableFromInline let scheduler: Time
  @usableFromInline @exclusivity(unchecked) var lastSentAt: Duration?
  /// A timer is pending exactly while there is one.
  @usableFromInline @exclusivity(unchecked) var waiting: Value?
  @usableFromInline @exclusivity(unchecked) var isCompleted = false

  @inlinable init(_ sink: Sink<Value, Failure>, interval: Duration, on scheduler: Time) {
    self.sink = sink
    self.interval = interval
    self.scheduler = scheduler
    junction = Junction(sink.subscription)
  }

  @inlinable func offer(_ value: Value, mayWait: Bool) {
    guard waiting == nil else {
      waiting = .some(value)
      return
    }
    let now = scheduler.now
    let rest = lastSentAt.map { interval.remaining(after: now - $0) } ?? .zero
    guard rest > .zero else { return send(value, at: now) }
    guard mayWait else { return }
    waiting = .some(value)
    junction.schedule(on: scheduler, after: rest) { [self] in
      send(waiting.take()!, at: scheduler.now)
      if isCompleted { sink.finish() }
    }
  }

  @inlinable func end(_ failure: Failure?) {
    isCompleted = true
    if failure != nil || waiting == nil { sink.finish(failure) }
  }

  @inlinable func send(_ value: Value, at now: Duration) {
    lastSentAt = now
    sink.send(value)
  }
}
