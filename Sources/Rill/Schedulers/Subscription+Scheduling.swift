extension Subscription {
  /// Runs `action` on `scheduler` unless this subscription, or the result, is disposed first.
  @usableFromInline @discardableResult
  func schedule(
    on scheduler: some Scheduler, after delay: Duration? = nil, _ action: @escaping () -> Void
  ) -> Child {
    let child = makeChild(valve: nil)
    child.subscription.runOnce(on: scheduler, after: delay) {
      child.dispose()
      action()
    }
    return child
  }

  /// Runs `action` on `scheduler` unless this closes first. `action` has to close it in the end,
  /// so that the scheduled work is let go of.
  @usableFromInline
  func runOnce(on scheduler: some Scheduler, after delay: Duration?, _ action: @escaping () -> Void)
  {
    guard !isClosed else { return }
    // Safe: the scheduler's thread is the only one that calls it.
    let action = Transfer(action)
    let run: @Sendable () -> Void = { [self] in if !isClosed { action.value() } }
    let work = delay.map { scheduler.schedule(after: $0, run) } ?? scheduler.schedule(run)
    onClose { work.dispose() }
  }
}
