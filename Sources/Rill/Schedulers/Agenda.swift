/// The delayed work of one scheduler. A subclass adds the means of waking up for it.
///
/// Waiting work keeps its agenda alive, so it runs even if the scheduler has been dropped.
package class Agenda: @unchecked Sendable {  // Safe: `heap` is locked, as is a subclass's state.
  /// Work that has left the agenda because its time has come.
  package struct Due: Sendable {
    fileprivate let work: ScheduledWork
    package let timing: Timing

    /// Runs the work, unless it has been cancelled meanwhile, and puts it back if it repeats.
    package func run(at now: Duration) { work.run(thenAgain: timing.next(afterRunAt: now)) }
  }

  private let heap = Locked(WorkHeap())

  /// An agenda that never wakes up by itself.
  package static func manual() -> Agenda { Agenda() }

  package final var count: Int { heap.withLock { $0.count } }

  /// From when to when the next wake-up may come: no tolerance makes other work late.
  final var nextWakeUp: ClosedRange<Duration>? {
    heap.withLock { heap in
      guard let first = heap.first?.timing else { return nil }
      let latest = first.deadline + first.tolerance
      return first.deadline...min(latest, heap.secondDeadline ?? latest)
    }
  }

  /// With no `timing` the action can never run, and so is not kept.
  package final func add(_ timing: Timing?, _ action: @escaping @Sendable () -> Void)
    -> any Disposable
  {
    guard let timing else { return ScheduledWork(nil) }
    let work = ScheduledWork(in: self, action)
    insert(work, timing)
    return work
  }

  /// Takes out the first work, if it is due by `limit`. Nil is no limit.
  package final func takeFirst(dueBy limit: Duration?) -> Due? {
    heap.withLock { heap in
      guard let first = heap.first else { return nil }
      if let limit, first.timing.deadline > limit { return nil }
      heap.remove(at: 0)
      return Due(work: first.work, timing: first.timing)
    }
  }

  package final func cancelAll() {
    while let due = takeFirst(dueBy: nil) { due.work.dispose() }
  }

  /// Called outside the lock when an insertion may have brought `nextWakeUp` forward.
  func wakeUpDidChange() {}

  final func insert(_ work: ScheduledWork, _ timing: Timing) {
    // The first two deadlines are among the first three entries.
    let isNearFront = heap.withLock { !work.isDisposed && $0.insert(work, timing) < 3 }
    if isNearFront { wakeUpDidChange() }
  }

  final func remove(_ work: ScheduledWork) {
    heap.withLock { heap in if let index = work.heapIndex { heap.remove(at: index) } }
  }
}
