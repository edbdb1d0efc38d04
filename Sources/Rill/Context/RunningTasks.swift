import Synchronization

/// Counts the tasks that are started above a subscription, so that its maker can wait for those that
/// were cancelled. Give it to the subscription in a `Scope`.
final class RunningTasks: Sendable {
  /// Twice the number of tasks, and one more while an action waits (workload `command`).
  private let state = Atomic(0)
  private let waiting = Locked<[() -> Void]>([])

  var isIdle: Bool { state.load(ordering: .acquiring) < 2 }

  func taskWillStart() { state.add(2, ordering: .relaxed) }

  func taskDidReturn() {
    if state.subtract(2, ordering: .acquiringAndReleasing).newValue == 1 { runWaitingIfIdle() }
  }

  /// Runs `action` when no task is running: now, or at the end of the last one. End the subscription
  /// first, so that no further task begins its work.
  func whenAllHaveReturned(_ action: @escaping () -> Void) {
    waiting.withLock { waiting in
      waiting.append(action)
      state.bitwiseOr(1, ordering: .acquiringAndReleasing)
    }
    runWaitingIfIdle()
  }

  private func runWaitingIfIdle() {
    let due = waiting.withLock { waiting in
      let isIdle = state.compareExchange(expected: 1, desired: 0, ordering: .acquiring).exchanged
      return isIdle ? exchange(&waiting, with: []) : []
    }
    for action in due { action() }
  }
}
