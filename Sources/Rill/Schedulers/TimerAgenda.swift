import Dispatch

/// An agenda on real time, woken by one dispatch timer however much work waits.
final class TimerAgenda: Agenda, @unchecked Sendable {  // Safe: `wakeUp` is locked.
  private struct WakeUp {
    /// Made when first needed, since many schedulers never delay anything.
    var timer: (any DispatchSourceTimer)?
    var setFor: ClosedRange<Duration>?
  }

  static var now: Duration { .nanoseconds(DispatchTime.now().uptimeNanoseconds) }

  private let queue: DispatchQueue
  private let gate: Gate?
  private let wakeUp = Locked(WakeUp())

  /// Due work runs on `queue`, and inside `gate` if there is one.
  init(queue: DispatchQueue, gate: Gate? = nil) {
    self.queue = queue
    self.gate = gate
  }

  deinit { wakeUp.withLock { $0.timer?.cancel() } }

  /// The timer is only ever brought forward. After a cancellation it fires for nothing, which is
  /// far cheaper than a system call for each value that `debounce` sees.
  override func wakeUpDidChange() {
    wakeUp.withLock { wakeUp in
      guard let wanted = nextWakeUp else { return }
      if let set = wakeUp.setFor, set.upperBound <= wanted.upperBound { return }
      wakeUp.setFor = wanted
      let timer = wakeUp.timer ?? DispatchSource.makeTimerSource(queue: queue)
      timer.schedule(
        deadline: .now() + Self.interval(wanted.lowerBound - Self.now),
        leeway: Self.interval(wanted.upperBound - wanted.lowerBound))
      guard wakeUp.timer == nil else { return }
      wakeUp.timer = timer
      timer.setEventHandler { [weak self] in self?.fire() }
      timer.activate()
    }
  }

  /// A firing may have waited in the queue, ahead of actions that were scheduled before some of the
  /// work that is due by now. So that work goes to the back, as it does at a gate.
  private func fire() {
    let limit = Self.now
    if gate == nil { queue.async { self.runWork(dueBy: limit) } } else { runWork(dueBy: limit) }
  }

  /// Work that falls due meanwhile waits for the next firing, so the queue's other work gets in.
  private func runWork(dueBy limit: Duration) {
    while let due = takeFirst(dueBy: limit) {
      if let gate { gate.run { due.run(at: Self.now) } } else { due.run(at: Self.now) }
    }
    wakeUp.withLock { $0.setFor = nil }
    wakeUpDidChange()
  }

  /// Rounds up, so that the timer is not early. `Int` has 32 bits on some watches.
  private static func interval(_ duration: Duration) -> DispatchTimeInterval {
    let (seconds, attoseconds) = duration.clampedInterval.components
    let nanoseconds = seconds * 1_000_000_000 + (attoseconds + 999_999_999) / 1_000_000_000
    if let exact = Int(exactly: nanoseconds) { return .nanoseconds(exact) }
    return .milliseconds(Int(clamping: nanoseconds / 1_000_000))
  }
}
