/// Runs actions one at a time, first in first out, on monotonic time.
///
/// Rill has `.main`, `.serial(qos:)`, `.queue(_:)`, `.immediate` and `.clock(_:)`. A scheduler of
/// your own needs only ``now``, ``schedule(_:)`` and ``schedule(after:_:)``.
public protocol Scheduler: Sendable {
  /// Time since an origin of the scheduler's own.
  var now: Duration { get }

  /// Runs `action` after those already scheduled. Disposing the result cancels it.
  @discardableResult func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable

  /// Runs `action` after `delay`. Disposing the result cancels it, and frees it at once.
  ///
  /// A delay of zero or less means now, and one of a century or more means never.
  @discardableResult
  func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> any Disposable

  /// Runs `action` after `delay`, or up to `tolerance` later if that saves energy.
  @discardableResult func schedule(
    after delay: Duration, tolerance: Duration, _ action: @escaping @Sendable () -> Void
  ) -> any Disposable

  /// Runs `action` after `delay`, and then every `period` until the result is disposed.
  ///
  /// The runs do not drift: each is due a whole number of periods after the first, and may be up to
  /// `tolerance` late. Runs that fall due while the scheduler is busy are merged into one.
  ///
  /// - Precondition: `period` is positive.
  @discardableResult func schedule(
    after delay: Duration, every period: Duration, tolerance: Duration,
    _ action: @escaping @Sendable () -> Void
  ) -> any Disposable
}

extension Scheduler {
  /// Runs `action` after `delay`, making no use of the tolerance.
  @discardableResult public func schedule(
    after delay: Duration, tolerance: Duration, _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    schedule(after: delay, action)
  }

  /// Repeats `action` without drift, by scheduling each run when the one before it has returned.
  @discardableResult public func schedule(
    after delay: Duration, every period: Duration, tolerance: Duration,
    _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    let runs = SerialDisposable()
    if let timing = Timing(from: now, after: delay, every: period, tolerance: tolerance) {
      scheduleRun(timing, in: runs, action)
    }
    return runs
  }

  /// Runs `action` after `delay`, and then every `period` until the result is disposed.
  ///
  /// - Precondition: `period` is positive.
  @discardableResult public func schedule(
    after delay: Duration, every period: Duration, _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    // A default argument on the method above would bypass a scheduler's own version of it.
    schedule(after: delay, every: period, tolerance: .zero, action)
  }

  /// Runs `action` every `period`, first after one period, until the result is disposed.
  ///
  /// - Precondition: `period` is positive.
  @discardableResult public func schedule(
    every period: Duration, tolerance: Duration = .zero, _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    schedule(after: period, every: period, tolerance: tolerance, action)
  }

  private func scheduleRun(
    _ timing: Timing, in runs: SerialDisposable, _ action: @escaping @Sendable () -> Void
  ) {
    // The slot goes in first, since the run may schedule the next before `schedule` has returned.
    let slot = SerialDisposable()
    runs.inner = slot
    guard !slot.isDisposed else { return }
    slot.inner = schedule(after: timing.deadline - now, tolerance: timing.tolerance) {
      guard !runs.isDisposed else { return }
      let next = timing.next(afterRunAt: now)
      action()
      if let next { scheduleRun(next, in: runs, action) } else { runs.dispose() }
    }
  }
}
