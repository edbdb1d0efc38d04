import Rill

/// A scheduler that counts the timers it is asked for, and leaves them to `base`.
struct TimerCounter<Base: Scheduler>: Scheduler {
  let base: Base
  let timers = Shared(0)

  var now: Duration { base.now }

  func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable {
    schedule(after: .zero, action)
  }

  func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> any Disposable {
    timers.increment()
    return base.schedule(after: delay, action)
  }
}
