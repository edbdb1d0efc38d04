/// Runs actions one at a time, first in first out, on monotonic time.
public protocol Scheduler: Sendable {
  /// Time since an origin of the scheduler's own.
  var now: Duration { get }

  /// Runs `action` after those already scheduled. Disposing the result cancels it.
  @discardableResult func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable

  /// Runs `action` after `delay`. Disposing the result cancels it, and frees it at once.
  ///
  /// A delay of zero or less means now, and a huge one means never.
  @discardableResult
  func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> any Disposable
}
