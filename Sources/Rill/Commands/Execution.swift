import Synchronization

/// One execution of a command.
///
/// The state holds it while it runs or waits, and the work's sink holds it and the executor. It
/// holds neither, so work that nothing can end any more is freed with its command.
final class Execution: ListNode, @unchecked Sendable {  // Safe: see each variable.
  enum Phase {
    case outside, undecided, waiting, running
  }

  /// The subscription to the work.
  let work: Subscription
  let outcome: Outcome
  /// Safe: the state's lock guards it.
  var phase = Phase.outside
  /// Starts the work. Safe: only the one that starts it takes it.
  var start: ((Executor, Execution) -> Void)?
  private let isSubscribing = Atomic(false)

  init(outcome: Outcome, scope: Scope) {
    (self.outcome, work) = (outcome, Subscription(scope: scope))
  }

  deinit { if phase != .outside { outcome.abandon() } }

  /// Call as whoever executed, if the work may start on another's thread.
  func keepTaskContext() { work.context = work.lastingContext() }

  /// Until `stop`, it may yet start a task, and so counts as one.
  func willStop() { withTasks { $0.taskWillStart() } }

  func stop() {
    work.dispose()
    withTasks { $0.taskDidReturn() }
    outcome.finish(nil)
  }

  /// Makes the work's signal and subscribes to it, unless it has been cancelled. That may take time,
  /// so it counts as one of the work's tasks.
  func subscribe(_ body: () -> Void) {
    withTasks { $0.taskWillStart() }
    isSubscribing.store(true, ordering: .relaxed)
    if !work.hasEnded { body() }
    finishSubscribing()
  }

  /// A signal that has ended by itself has nothing more to do in `subscribe`.
  func finishSubscribing() {
    guard isSubscribing.load(ordering: .relaxed) else { return }
    if isSubscribing.exchange(false, ordering: .relaxed) { withTasks { $0.taskDidReturn() } }
  }

  /// Safe: `work` keeps the scope that the executor has given it (workload `command`).
  @inline(__always) private func withTasks(_ body: (RunningTasks) -> Void) {
    borrow(work.scope!.tasks!, body)
  }
}
