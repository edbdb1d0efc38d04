/// Runs actions one at a time in a task, and keeps time by a `Clock`.
public struct ClockScheduler: Scheduler {
  private let agenda: ClockAgenda

  fileprivate init(_ clock: some Clock<Duration>) { agenda = ClockAgenda(clock) }

  /// The clock's time since this scheduler was made.
  public var now: Duration { agenda.now() }

  /// Runs `action` after those that are already due, and never inside this call.
  @discardableResult
  public func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable {
    schedule(after: .zero, action)
  }

  /// Runs `action` after `delay`. Zero or less means now, and a century or more means never.
  @discardableResult
  public func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void)
    -> any Disposable
  {
    schedule(after: delay, tolerance: .zero, action)
  }

  /// Runs `action` after `delay`, or up to `tolerance` later.
  @discardableResult public func schedule(
    after delay: Duration, tolerance: Duration, _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    agenda.add(Timing(from: now, after: delay, tolerance: tolerance), action)
  }
}

extension Scheduler where Self == ClockScheduler {
  /// A new scheduler that keeps time by `clock`, and sleeps on it.
  public static func clock(_ clock: any Clock<Duration>) -> Self { Self(clock) }
}

/// An agenda with at most one task, which runs what is due, sleeps, and starts its successor.
private final class ClockAgenda: Agenda, @unchecked Sendable {  // Safe: `driver` is locked.
  private struct Driver {
    var isActive = false
    var round = 0
    var task: Task<Void, Never>?
    var sleepsUntil: ClosedRange<Duration>?
    var isInterrupted = false
  }

  let now: @Sendable () -> Duration
  private let sleep: @Sendable (ClosedRange<Duration>) async throws -> Void
  private let driver = Locked(Driver())

  init(_ clock: some Clock<Duration>) {
    let origin = clock.now
    now = { origin.duration(to: clock.now) }
    sleep = { wakeUp in
      try await clock.sleep(
        until: origin.advanced(by: wakeUp.lowerBound),
        tolerance: wakeUp.upperBound - wakeUp.lowerBound)
    }
  }

  override func wakeUpDidChange() {
    var sleeper: Task<Void, Never>?
    let round: Int? = driver.withLock { driver in
      let wanted = nextWakeUp
      guard driver.isActive else {
        guard wanted != nil else { return nil }
        driver = Driver(isActive: true, round: driver.round &+ 1)
        return driver.round
      }
      if let set = driver.sleepsUntil, set != wanted {
        driver.isInterrupted = true
        sleeper = driver.task.take()
      }
      return nil
    }
    sleeper?.cancel()
    if let round { start(round) }
  }

  private func start(_ round: Int) {
    let task = spawn { await self.runAndSleep() }
    let isInterrupted = driver.withLock { driver in
      guard driver.isActive, driver.round == round else { return false }
      driver.task = task
      return driver.isInterrupted
    }
    if isInterrupted { task.cancel() }
  }

  private func runAndSleep() async {
    let limit = now()
    while let due = takeFirst(dueBy: limit) { due.run(at: now()) }
    let wakeUp = driver.withLock { driver in
      driver.sleepsUntil = nextWakeUp
      return driver.sleepsUntil
    }
    // However the sleep ends, the next round looks at the time and the agenda afresh.
    if let wakeUp, wakeUp.lowerBound > now() { try? await sleep(wakeUp) }
    let task = driver.withLock { driver in
      driver.isActive = false
      return driver.task.take()
    }
    withExtendedLifetime(task) { wakeUpDidChange() }
  }
}
