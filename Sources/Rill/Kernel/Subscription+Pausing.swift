// How a source pauses, and goes on.
extension Subscription {
  /// For each source that this thread is resuming inside `whenReady`, the resumptions that follow.
  private static let resuming = PerThread<Confined<[ObjectIdentifier: RingBuffer<() -> Void>]>>()

  /// Whether a synchronous source should call `whenReady` rather than send its next value.
  @inlinable @_transparent var shouldPause: Bool { hasValve && isBlocked }

  @usableFromInline var isBlocked: Bool {
    // Safe: this holds its valve.
    return borrow(valve!) { $0.blocker() != nil }
  }

  /// Whether a queue below has no room for this input's values.
  var isFull: Bool { valve?.blocker(alsoFor: []) != nil }

  /// Runs `source` once it need no longer pause. It does not run once this has ended.
  ///
  /// It runs on the scheduler of `subscribe(on:)` if there is one, and else where `Place` says.
  @usableFromInline func whenReady(_ source: @escaping () -> Void) {
    whenReady(behind: valve, source)
  }

  /// `whenReady`, for a source that sends through a valve of its own.
  func whenReady(behind valve: Valve?, _ source: @escaping () -> Void) {
    let (place, home) = (Place.current, scope?.home)
    let goOn = { [self] (hold: Hold?) in
      let resume = { [self] in
        hold?.resume()
        guard !hasEnded else { return }
        if let hold { hold.continuing(source) } else { source() }
      }
      if let home { home(self, resume) } else { place.resume(resume) }
    }
    guard let valve else { return withoutNesting { [self] in if !hasEnded { source() } } }
    let wait = { [self] in waitIfClosed(valve, alsoFor: .all, isSynchronous: true, goOn) }
    // The room may be gone by the time that a nested call has its turn.
    if !wait() { withoutNesting { if !wait() { goOn(nil) } } }
  }

  /// Runs `action` on the thread that makes room, or now if there is room, unless this ends first.
  func whenRoom(alsoFor others: Valve.Reasons = [], _ action: @escaping () -> Void) {
    let goOn = { (hold: Hold?) in
      hold?.resume()
      action()
    }
    guard let valve, waitIfClosed(valve, alsoFor: others, isSynchronous: false, goOn) else {
      return action()
    }
  }

  /// Returns when a source behind `valve` may send, this has ended, or the task is cancelled.
  nonisolated(nonsending) func ready(behind valve: Valve?) async {
    guard let valve, valve.blocker(alsoFor: .flood) != nil else { return }
    let wait = makeChild(valve: valve)
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        wait.subscription.addCleanUp { continuation.resume() }
        wait.subscription.whenRoom(alsoFor: .flood, wait.dispose)
      }
    } onCancel: {
      wait.dispose()
    }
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

  /// Has `action` run when nothing pauses a source behind `valve`, unless this ends first. Returns
  /// false, and keeps nothing, if nothing does now.
  private func waitIfClosed(
    _ valve: Valve, alsoFor others: Valve.Reasons, isSynchronous: Bool,
    _ action: @escaping (Hold?) -> Void
  ) -> Bool {
    while !hasEnded {
      guard let blocker = valve.blocker(alsoFor: others) else { return false }
      let (wait, hold) = (makeChild(valve: nil), Hold(isForRoom: blocker.isFull))
      hold.spread(from: valve, by: Hold.Route(isSynchronous: isSynchronous))
      let waiter = Valve.Waiter(at: blocker) { [self] in
        wait.dispose()
        let waitsAgain = hold.continuing {
          waitIfClosed(valve, alsoFor: others, isSynchronous: isSynchronous, action)
        }
        if !waitsAgain { action(hold) }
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
