import Dispatch

/// Runs actions on the calling thread, before `schedule` returns.
///
/// It is still serial, and its stack stays flat: an action that is scheduled while another is
/// running comes next, on the thread of that one. It never blocks for a delay. Delayed actions run
/// on a background thread.
public struct ImmediateScheduler: Scheduler {
  private let gate = Gate()
  private let agenda: TimerAgenda

  /// Concurrent like a global queue, but with an autorelease pool for each piece of work.
  private static let timerQueue = DispatchQueue(
    label: "rill.immediate", attributes: .concurrent, autoreleaseFrequency: .workItem)

  fileprivate init() { agenda = TimerAgenda(queue: Self.timerQueue, gate: gate) }

  /// How long the system has been awake.
  public var now: Duration { TimerAgenda.now }

  /// Runs `action` now, or, if an action is running, after those that are ahead of it.
  @discardableResult
  public func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable {
    let work = ScheduledWork(action)
    gate.run { work.run() }
    return work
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
    guard delay > .zero else { return schedule(action) }
    return agenda.add(Timing(from: now, after: delay, tolerance: tolerance), action)
  }

  /// Runs `action` after `delay`, and then every `period` until the result is disposed.
  ///
  /// Only the first run can be on the calling thread, so overdue runs never keep the caller.
  @discardableResult public func schedule(
    after delay: Duration, every period: Duration, tolerance: Duration,
    _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    guard delay <= .zero else {
      return agenda.add(
        Timing(from: now, after: delay, every: period, tolerance: tolerance), action)
    }
    let later = Timing(from: now, after: period, every: period, tolerance: tolerance)
    let runs = CompoundDisposable()
    runs.add(schedule(action))
    runs.add(agenda.add(later, action))
    return runs
  }
}

extension Scheduler where Self == ImmediateScheduler {
  /// A new scheduler that runs actions on the calling thread.
  public static var immediate: Self { Self() }
}
