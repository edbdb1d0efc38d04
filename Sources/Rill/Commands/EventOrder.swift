import Synchronization

/// Keeps the events of a command's executions in one order, so that no ending overtakes an output
/// that waits for another thread's handler. What a handler itself causes goes through at once, unless
/// such events are waiting.
final class EventOrder: Sendable {
  private let gate = Gate()
  /// The thread that is telling of an event, or zero.
  private let teller = Atomic<UInt>(0)
  private let waitingCount = Atomic<Int>(0)

  /// Calls `now`, or leaves what `later` makes to the thread whose turn it is.
  @inline(__always) func tell(_ now: () -> Void, later: () -> () -> Void) {
    let isNested = teller.load(ordering: .relaxed) == CurrentThread.id
    if isNested && waitingCount.load(ordering: .relaxed) == 0 { return now() }
    // Safe: this holds its gate (workload `command`).
    borrow(gate) { gate in
      gate.take(gate.tryEnter() ? .now : gate.commit { waiting(later()) }) { asTeller(now) }
    }
  }

  private func waiting(_ event: @escaping () -> Void) -> () -> Void {
    waitingCount.add(1, ordering: .relaxed)
    return { [self] in
      waitingCount.subtract(1, ordering: .relaxed)
      asTeller(event)
    }
  }

  @inline(__always) private func asTeller(_ event: () -> Void) {
    teller.store(CurrentThread.id, ordering: .relaxed)
    event()
    teller.store(0, ordering: .relaxed)
  }
}
