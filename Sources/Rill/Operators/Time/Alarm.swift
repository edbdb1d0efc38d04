extension Duration {
  /// What is left of this interval after `elapsed`. It cannot overflow, and never stays never.
  func remaining(after elapsed: Duration) -> Duration {
    self < .never ? Swift.max(self, .zero) - elapsed : .never
  }
}

/// Rings in a junction's gate, with its latest payload, once it has not been set for an interval.
///
/// Setting it again schedules nothing: the one pending timer finds that it is early, and goes back
/// to sleep. It may be set from outside the gate.
final class Alarm<Payload> {
  let junction: Junction
  let interval: Duration
  let scheduler: any Scheduler

  // `lock` guards the rest.
  let lock = Lock()
  var pending: Payload?
  var hasTimer = false
  /// When it was last set, if that was after the timer was scheduled.
  var postponedAt: Duration?

  init(
    of payload: Payload.Type, after interval: Duration, on scheduler: any Scheduler,
    in junction: Junction
  ) {
    self.junction = junction
    self.interval = interval
    self.scheduler = scheduler
  }

  /// `ring` must be the same every time. Only a pending timer holds it, so it may hold the alarm.
  func set(_ payload: Payload, ring: @autoclosure () -> (Payload) -> Void) {
    let now = scheduler.now
    let (replaced, hadTimer) = lock.withLock {
      postponedAt = hasTimer ? now : nil
      return (exchange(&pending, with: .some(payload)), exchange(&hasTimer, with: true))
    }
    if !hadTimer { sleep(for: interval, ring()) }
    withExtendedLifetime(replaced) {}
  }

  /// Keeps it from ringing until it is set again, and returns what it would have rung with.
  @discardableResult func cancel() -> Payload? { lock.withLock { pending.take() } }

  func sleep(for delay: Duration, _ ring: @escaping (Payload) -> Void) {
    junction.schedule(on: scheduler, after: delay) { [self] in
      let now = scheduler.now
      let (rest, payload): (Duration, Payload?) = lock.withLock {
        let rest = postponedAt.take().map { interval.remaining(after: now - $0) } ?? .zero
        hasTimer = rest > .zero && pending != nil
        return hasTimer ? (rest, nil) : (.zero, pending.take())
      }
      if rest > .zero { sleep(for: rest, ring) }
      if let payload { ring(payload) }
    }
  }
}
