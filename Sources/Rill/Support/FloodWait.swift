/// One sender's wait at a flooded gate.
///
/// It polls rather than being signalled, so that the owner's drain pays nothing for waiters.
struct FloodWait {
  /// The gate at which each waiting thread waits.
  private static let waiting = Locked<[UInt: Gate]>([:])

  let gate: Gate
  let backlog: Backlog
  let ticket: Ticket

  /// Returns true if this thread has become the gate's owner and must drain it.
  func waitForRoomOrOwnership() -> Bool {
    let thread = CurrentThread.id
    // The main thread has better things to do than deliver other threads' events.
    let volunteers = !CurrentThread.isOnMainQueue
    Self.waiting.withLock { $0[thread] = gate }
    defer { Self.waiting.withLock { $0[thread] = nil } }

    var progress = gate.lock.withLock {
      if volunteers { backlog.volunteers += 1 }
      return (started: backlog.started, at: ContinuousClock.now)
    }
    var pause = 20
    while true {
      let isCircular = ownerWaits(for: thread)
      let outcome: Bool? = gate.lock.withLock {
        if backlog.started != progress.started { progress = (backlog.started, .now) }
        let waited = ContinuousClock.now - progress.at
        let isOwner = volunteers && backlog.fillVacancy()
        let isNeeded = volunteers && backlog.isOwnerOverworked
        if !isOwner && !isCircular && (isNeeded || !backlog.hasRoom(for: ticket)) {
          guard waited >= backlog.patience else { return nil }
          backlog.noteStall(after: waited)
        }
        if volunteers { backlog.volunteers -= 1 }
        return isOwner
      }
      if let outcome { return outcome }
      CurrentThread.sleep(microseconds: pause)
      pause = min(pause * 2, 1000)
    }
  }

  /// Whether the gate's owner is waiting, directly or through others, at a gate `thread` owns.
  private func ownerWaits(for thread: UInt) -> Bool {
    Self.waiting.withLock { waiting in
      var owner = gate.owner.load(ordering: .relaxed)
      for _ in 0..<waiting.count {
        guard owner != thread, let next = waiting[owner] else { break }
        owner = next.owner.load(ordering: .relaxed)
      }
      return owner == thread
    }
  }
}
