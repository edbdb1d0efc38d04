import Rill

/// Virtual time. Actions that are due together run in the order they were scheduled.
///
/// Nothing runs until the test advances time, and then it runs on the test's own thread. That
/// includes the tasks that Rill starts for the test, as `Signal.task` does: they run until they
/// finish or suspend, and sleep in virtual time on ``clock``.
///
/// ```swift
/// let scheduler = TestScheduler()
/// let reply = Signal.task { try await scheduler.clock.sleep(for: .seconds(5)) }.record()
/// scheduler.advance(by: .seconds(5))
/// #expect(reply.isCompleted)
/// ```
public final class TestScheduler: Scheduler {
  /// The time that one character of a marble diagram stands for.
  public let frame: Duration

  let timeline = Timeline()

  /// Creates a scheduler whose time is zero.
  ///
  /// - Parameter frame: The time that one character of a marble diagram stands for.
  public init(frame: Duration = .seconds(1)) {
    require(
      frame > .zero && frame < .never, "TestScheduler: frame must be positive, and not huge")
    self.frame = frame
  }

  /// How far time has been advanced.
  public var now: Duration { timeline.now }

  /// The same virtual time, for async code that sleeps.
  public var clock: any Clock<Duration> { VirtualClock(scheduler: self) }

  /// Runs a task of your own in step with virtual time: pass it to `Task(executorPreference:)`.
  public var taskExecutor: any TaskExecutor { timeline.executor }

  /// Schedules `action` for the present time. It runs when time is next advanced, even by zero.
  @discardableResult
  public func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable {
    schedule(after: .zero, action)
  }

  /// Schedules `action` for `delay` from now. A century or more means never.
  @discardableResult
  public func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void)
    -> any Disposable
  {
    timeline.agenda.add(Timing(from: now, after: delay), action)
  }

  /// Moves time on by `interval`, and runs each action and task at the time it falls due.
  ///
  /// With zero or less, it runs what is due now. Inside an action it only moves the time, as if
  /// that action were slow. If more than `limit` new actions and task steps run without time
  /// moving on, it stops and fails the test.
  public func advance(
    by interval: Duration = .zero, limit: Int = 1_000_000,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) {
    Playback(timeline, by: interval, limit: limit, at: CallSite(fileID, filePath, line)).play()
  }

  /// Like ``advance(by:limit:fileID:filePath:line:)``, but lets the main actor catch up at each step.
  ///
  /// Use it when a task waits its turn on the main actor, or a handler runs there and the test
  /// does not.
  public nonisolated(nonsending) func advanceAsync(
    by interval: Duration = .zero, limit: Int = 1_000_000,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async {
    await Playback(timeline, by: interval, limit: limit, at: CallSite(fileID, filePath, line))
      .playWithMainActor()
  }

  /// Runs until nothing is scheduled.
  ///
  /// If more than `limit` new actions and task steps run, as they do with an endless timer, it
  /// stops and fails the test.
  public func run(
    limit: Int = 1_000_000,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) {
    Playback(timeline, by: nil, limit: limit, at: CallSite(fileID, filePath, line)).play()
  }
}
