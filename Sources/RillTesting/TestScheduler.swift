import Rill

/// Virtual time. Actions that are due together run in the order they were scheduled.
///
/// Nothing runs until you call ``advance(by:)`` or ``run(limit:)``, and then it runs on your thread.
public final class TestScheduler: Scheduler {
  private struct Time {
    var now = Duration.zero
    var isRunning = false
  }

  /// Where time stops, so that no sum overflows.
  private static let endOfTime = Duration.seconds(Int64.max / 2)

  private let agenda = Agenda.manual()
  private let time = Locked(Time())

  /// Creates a scheduler whose time is zero.
  public init() {}

  deinit { agenda.cancelAll() }

  /// How far time has been advanced.
  public var now: Duration { time.withLock { $0.now } }

  /// The same virtual time, for async code that sleeps.
  public var clock: any Clock<Duration> { VirtualClock(scheduler: self) }

  /// Schedules `action` for the present time. It runs at the next `advance` or `run`.
  @discardableResult
  public func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable {
    schedule(after: .zero, action)
  }

  /// Schedules `action` for `delay` from now. A century or more means never.
  @discardableResult
  public func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void)
    -> any Disposable
  {
    agenda.add(Timing(from: now, after: delay), action)
  }

  /// Moves time on by `interval`, running each action that falls due at its own time.
  ///
  /// With zero or less, it runs what is due now. Inside an action it only moves the time, as if
  /// that action were slow.
  public func advance(by interval: Duration = .zero) {
    let end = min(now + min(max(interval, .zero), Self.endOfTime), Self.endOfTime)
    runActions(until: end, limit: .max)
    time.withLock { $0.now = max($0.now, end) }
  }

  /// Runs until nothing is scheduled.
  public func run(limit: Int = 1_000_000) { runActions(until: nil, limit: limit) }

  private func runActions(until end: Duration?, limit: Int) {
    guard !time.withLock({ exchange(&$0.isRunning, with: true) }) else { return }
    defer { time.withLock { $0.isRunning = false } }
    var count = -agenda.count
    while let due = agenda.takeFirst(dueBy: end.map { max($0, now) }) {
      count += 1
      precondition(count <= limit, "run: still busy after \(limit) actions; is a timer endless?")
      time.withLock { $0.now = max($0.now, due.timing.deadline) }
      due.run(at: now)
    }
  }
}
