import Rill

/// A test scheduler's time, as a clock.
struct VirtualClock: Clock {
  struct Instant: InstantProtocol {
    let offset: Duration

    /// Saturates, so that a sleep of the greatest duration is one that never ends.
    func advanced(by duration: Duration) -> Instant {
      let bound = Duration.seconds(Int64.max)
      let sum = offset + min(max(duration, .zero - bound), bound)
      return Instant(offset: min(max(sum, .zero - bound), bound))
    }

    func duration(to other: Instant) -> Duration { other.offset - offset }

    static func < (a: Instant, b: Instant) -> Bool { a.offset < b.offset }
  }

  let scheduler: TestScheduler

  var now: Instant { Instant(offset: scheduler.now) }
  var minimumResolution: Duration { .zero }

  func sleep(until deadline: Instant, tolerance: Duration?) async throws {
    try Task.checkCancellation()
    let sleep = CompoundDisposable()
    sleep.add(scheduler.schedule(after: now.duration(to: deadline)) { sleep.dispose() })
    await sleep.disposal()
    try Task.checkCancellation()
  }
}
