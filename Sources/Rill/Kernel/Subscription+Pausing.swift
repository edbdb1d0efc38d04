import Dispatch
import Synchronization

// How a source pauses, and goes on.
extension Subscription {
  /// The value of `turn` from when a source is resumed until it first asks whether to pause.
  private static var justResumed: Int16 { -1 }

  /// How many values short collections have sent in pauses, on this thread.
  private static let sentWhole = PerThread<Confined<Int>>()

  /// For each source that this thread is resuming inside `whenReady`, the resumptions that follow.
  private static let resuming = PerThread<Confined<[ObjectIdentifier: RingBuffer<() -> Void>]>>()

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

  /// Whether `values` is a collection that is sent whole, and so sends its next value in this pause.
  ///
  /// To pause a short one would save little, and put off whatever waits for its ending. It counts as
  /// long once it has led to many values of other short ones. `start` is nil at the first call.
  @usableFromInline func sendsWhole(_ values: Any?, since start: inout Int?) -> Bool {
    guard start != nil || isShortAndAwaited(values) else { return false }
    return Self.sentWhole.withCurrent {
      Confined(0)
    } _: { sent in
      sent.value &+= 1
      start = start ?? sent.value
      return sent.value &- start! < Valve.defaultLimit * Valve.defaultLimit
    }
  }

  /// How many values may still be sent in this pause, to let an ending through. Nil if no operator
  /// below can be waiting for that.
  var lengthOfShortSource: Int? {
    guard let valve, let blocker = valve.blocker(),
      // What lies beyond a relay is out of sight.
      valve.chain.contains(where: { $0.role == .awaitsEnding || $0 is RelayValve })
    else { return nil }
    return min(blocker.limit, Valve.defaultLimit)
  }

  private func isShortAndAwaited(_ values: Any?) -> Bool {
    guard let length = lengthOfShortSource, let values = values as? any Collection else {
      return false
    }
    return values.hasAtMost(length)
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
    guard let valve else { return withoutNesting(resume.value) }
    let goOn = {
      valve.resumeAtHome {
        guard let background, CurrentThread.isOnMainQueue else { return resume.value() }
        background.async { resume.value() }
      }
    }
    if waitIfClosed(valve, for: reasons, goOn) { return }
    // The room may be gone by the time that this runs.
    withoutNesting { [self] in if !waitIfClosed(valve, for: reasons, goOn) { goOn() } }
  }

  /// Returns when a source behind `valve` may send, this has ended, or the task is cancelled.
  nonisolated(nonsending) func ready(behind valve: Valve?) async {
    guard let valve, shouldPause(behind: valve) else { return }
    let wait = makeChild(valve: nil)
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        wait.subscription.addCleanUp { continuation.resume() }
        if !wait.subscription.waitIfClosed(valve, for: .all, wait.dispose) { wait.dispose() }
      }
    } onCancel: {
      wait.dispose()
    }
    // Its turn begins with the value that it sends now.
    turn.store(Self.justResumed, ordering: .relaxed)
    _ = shouldPause(behind: valve)
  }

  /// Runs `resumption` now or, inside another of this source, when that has returned.
  ///
  /// A source that keeps finding room would otherwise go one call deeper each time.
  private func withoutNesting(_ resumption: @escaping () -> Void) {
    let sources = Self.resuming.withCurrent(orMake: { Confined([:]) }, { $0 })
    if let next = sources.value[ObjectIdentifier(self)] { return next.append(resumption) }
    let next = RingBuffer<() -> Void>()
    sources.value[ObjectIdentifier(self)] = next
    resumption()
    while !next.isEmpty { next.removeFirst()() }
    sources.value[ObjectIdentifier(self)] = nil
  }

  /// Has `action` run when no valve from `valve` down is closed for one of `reasons`, unless this
  /// ends first. Returns false, and keeps nothing, if none is closed now.
  private func waitIfClosed(
    _ valve: Valve, for reasons: Valve.Reasons, as kind: Valve.Waiter.Kind = .ordinary,
    _ action: @escaping () -> Void
  ) -> Bool {
    while !hasEnded {
      guard let blocker = valve.blocker(for: reasons) else { return false }
      let wait = makeChild(valve: nil)
      let waiter = Valve.Waiter(at: blocker, kind) { [self] in
        wait.dispose()
        if !waitIfClosed(valve, for: reasons, as: .passedOver, action) { action() }
      }
      // Weak, so that only the valve holds the source, and can let go of it.
      if waiter.enlist() {
        wait.subscription.addCleanUp { [weak waiter] in waiter?.withdraw() }
        break
      }
      wait.dispose()
    }
    return true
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
