import Dispatch
import Synchronization

// How a source pauses, and goes on.
extension Subscription {
  /// The value of `turn` from when a source is resumed until it first asks whether to pause.
  private static var justResumed: Int16 { -1 }

  /// Whether a valve below is closed, for any reason.
  var isPaused: Bool { valve?.blocker() != nil }

  /// Whether a source that can wait should call `whenReady` rather than send its next value.
  @inlinable @_transparent var shouldPause: Bool { hasValve && isTurnOver }

  @usableFromInline var isTurnOver: Bool { shouldPause(behind: valve) }

  /// `shouldPause`, for a source that sends through a valve of its own.
  ///
  /// A source that goes on on another thread may find that a sibling has filled the queue again. It
  /// still gets a turn, or it would starve.
  @inline(__always) func shouldPause(behind valve: Valve?) -> Bool {
    var left = turn.load(ordering: .relaxed)
    guard let blocker = valve?.blocker() else {
      if left != 0 { turn.store(0, ordering: .relaxed) }
      return false
    }
    if left == Self.justResumed {
      left = blocker.reasons.contains(.timeSlice) ? 1 : Int16(clamping: max(1, blocker.limit / 4))
    }
    guard left > 0 else { return true }
    turn.store(left - 1, ordering: .relaxed)
    return false
  }

  /// Whether `values` is a collection that is sent whole in the present pause.
  ///
  /// To pause a short one would save little, and put off whatever waits for its ending.
  @usableFromInline func sendsWhole(_ values: Any?) -> Bool {
    guard let valve, let blocker = valve.blocker(),
      valve.chain.contains(where: { $0.role == .awaitsEnding }),
      let values = values as? any Collection
    else { return false }
    return values.hasAtMost(min(blocker.limit, Valve.defaultLimit))
  }

  /// Runs `source` once this is no longer paused. It does not run once this has ended.
  ///
  /// It runs on the scheduler of `subscribe(on:)` if there is one, and else on the thread that made
  /// room, unless that is the main thread and this one is not.
  @usableFromInline func whenReady(_ source: @escaping () -> Void) {
    whenReady(behind: valve, source)
  }

  /// `whenReady`, for a source that sends through a valve of its own, or minds only some reasons.
  func whenReady(
    behind valve: Valve?, for reasons: Valve.Reasons = .all, _ source: @escaping () -> Void
  ) {
    let background =
      CurrentThread.isOnMainQueue ? nil : CurrentThread.schedulerQueue ?? DispatchQueue.global()
    // Safe: one thread calls it, once.
    let resume = Transfer { [self] in
      guard !hasEnded else { return }
      turn.store(Self.justResumed, ordering: .relaxed)
      source()
    }
    guard let valve else { return resume.value() }
    whenOpen(valve, for: reasons) {
      valve.resumeAtHome {
        guard let background, CurrentThread.isOnMainQueue else { return resume.value() }
        background.async { resume.value() }
      }
    }
  }

  /// Returns when a source behind `valve` may send, this has ended, or the task is cancelled.
  nonisolated(nonsending) func ready(behind valve: Valve?) async {
    guard let valve, shouldPause(behind: valve) else { return }
    let wait = makeChild(valve: nil)
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        wait.subscription.addCleanUp { continuation.resume() }
        wait.subscription.whenOpen(valve, for: .all, wait.dispose)
      }
    } onCancel: {
      wait.dispose()
    }
    // Its turn begins with the value that it sends now.
    turn.store(Self.justResumed, ordering: .relaxed)
    _ = shouldPause(behind: valve)
  }

  /// Runs `action` when no valve from `valve` down is closed for one of `reasons`.
  private func whenOpen(
    _ valve: Valve, for reasons: Valve.Reasons, wasPassedOver: Bool = false,
    _ action: @escaping () -> Void
  ) {
    while !hasEnded {
      guard let blocker = valve.blocker(for: reasons) else { return action() }
      let wait = makeChild(valve: nil)
      let waiter = Valve.Waiter(at: blocker, wasPassedOver: wasPassedOver) { [self] in
        wait.dispose()
        whenOpen(valve, for: reasons, wasPassedOver: true, action)
      }
      // Weak, so that only the valve holds the source, and can let go of it.
      if waiter.enlist() {
        return wait.subscription.addCleanUp { [weak waiter] in waiter?.withdraw() }
      }
      wait.dispose()
    }
  }
}

extension Collection {
  /// Unlike `count`, this is quick for a long collection, and cannot overflow.
  fileprivate func hasAtMost(_ count: Int) -> Bool {
    var index = startIndex
    for _ in 0..<count where index != endIndex { formIndex(after: &index) }
    return index == endIndex
  }
}
