import Synchronization

/// Runs work one piece at a time, in order, without making anybody block on it.
///
/// A thread that finds the gate free owns it and does its work: one atomic step in, one out. A
/// thread that finds it taken, its own thread included, queues the work for the owner. A gate is
/// not a lock, so user code may run inside it. It is also a valve, closed while its queue is long.
@usableFromInline
final class Gate: Valve, @unchecked Sendable {  // Safe: `lock` guards `backlog`.
  @inlinable static var free: UInt8 { 0 }
  @inlinable static var owned: UInt8 { 1 }
  /// Owned, and the owner has to look at the backlog before it leaves. Only set under `lock`.
  @inlinable static var contended: UInt8 { 3 }

  @usableFromInline let state = Atomic<UInt8>(Gate.free)
  /// The thread that entered last. Only flood control reads it, and can bear a stale value.
  @usableFromInline let owner = Atomic<UInt>(0)
  @exclusivity(unchecked) private var backlog: Backlog?

  @usableFromInline override init(downstream: Valve? = nil) { super.init(downstream: downstream) }

  @inlinable var isFree: Bool { state.load(ordering: .acquiring) == Gate.free }

  /// Runs `work` now, or after all the work that is ahead of it.
  ///
  /// Only queued work allocates, provided that `work` is made once and varies only by `input`.
  @inlinable @inline(__always)
  func run<Input>(_ input: Input, _ work: @escaping (Input) -> Void) {
    if tryEnter() {
      work(input)
      leave()
    } else {
      runContended { work(input) }
    }
  }

  /// Runs `work` now, or after all the work that is ahead of it.
  @usableFromInline func run(_ work: @escaping () -> Void) { run((), work) }

  @inlinable @inline(__always) func tryEnter() -> Bool {
    guard state.compareExchange(expected: Gate.free, desired: Gate.owned, ordering: .acquiring).0
    else { return false }
    owner.store(CurrentThread.id, ordering: .relaxed)
    return true
  }

  /// Runs whatever was queued meanwhile, and frees the gate.
  @inlinable @inline(__always) func leave() {
    if !state.compareExchange(expected: Gate.owned, desired: Gate.free, ordering: .releasing).0 {
      drain()
    }
  }

  /// Call under `lock`. True if the caller now owns the gate; if not, it may `enqueue`.
  @inlinable @inline(__always) func claim() -> Bool { tryEnter() || claimOrContend() }

  /// Call under `lock`, after a failed `claim()`. Pass the result to `awaitRoom` after the lock.
  @usableFromInline func enqueue(_ work: @escaping () -> Void) -> Ticket? {
    let backlog = existingBacklog()
    let ticket = backlog.add(work, fromOwner: owner.load(ordering: .relaxed) == CurrentThread.id)
    if backlog.shouldPauseSources { setClosed(true) }
    return ticket
  }

  /// Changes state that belongs to the gate's owner, in order with the work that is queued.
  ///
  /// Unlike `run`, this never waits and never runs anybody else's work, so that subscribing and
  /// disposing cannot call a handler. `change` may run under the lock and must not reach user
  /// code. What it returns is released outside the lock.
  @inlinable @inline(__always)
  func tidy<Input, Garbage>(_ input: Input, _ change: @escaping (Input) -> Garbage) {
    withExtendedLifetime(lock.withLock { tidyLocked(input, change) }) {}
  }

  /// `tidy`, for a caller that holds `lock`. Returns nil if the change was queued.
  @inlinable @inline(__always)
  func tidyLocked<Input, Garbage>(_ input: Input, _ change: @escaping (Input) -> Garbage)
    -> Garbage?
  {
    guard claim() else {
      enqueueQuietly { _ = change(input) }
      return nil
    }
    defer { releaseLocked() }
    return change(input)
  }

  /// Undoes a `claim()` under the same hold of `lock`, during which nobody could queue work.
  @inlinable @inline(__always) func releaseLocked() { state.store(Gate.free, ordering: .releasing) }

  /// What a sender was given under `lock`.
  @usableFromInline
  enum Turn {
    case now
    case queued(Ticket?)
  }

  /// Acts on a turn after the lock: does the work and leaves, or waits if the gate is flooded.
  @inlinable @inline(__always) func take(_ turn: Turn?, _ work: () -> Void) {
    switch turn {
    case .now:
      work()
      leave()
    case .queued(let ticket?): awaitRoom(ticket)
    case .queued(nil), nil: break
    }
  }

  /// For the owner: runs `work` on the owning thread, once that has left the gate.
  @usableFromInline func afterLeaving(_ work: @escaping () -> Void) {
    lock.withLock {
      state.store(Gate.contended, ordering: .relaxed)
      existingBacklog().afterLeaving.append(work)
    }
  }

  /// Slows a sender that is flooding the gate, and may make it the new owner.
  @usableFromInline func awaitRoom(_ ticket: Ticket) {
    guard let backlog = lock.withLock({ backlog }) else { return }
    if FloodWait(gate: self, backlog: backlog, ticket: ticket).waitForRoomOrOwnership() {
      owner.store(CurrentThread.id, ordering: .relaxed)
      drain()
    }
  }

  @usableFromInline func runContended(_ work: @escaping () -> Void) {
    take(lock.withLock { claim() ? .now : .queued(enqueue(work)) }, work)
  }

  @usableFromInline func claimOrContend() -> Bool {
    guard state.exchange(Gate.contended, ordering: .acquiring) == Gate.free else { return false }
    owner.store(CurrentThread.id, ordering: .relaxed)
    return true
  }

  @usableFromInline func enqueueQuietly(_ work: @escaping () -> Void) {
    _ = existingBacklog().add(work, fromOwner: true)
  }

  @usableFromInline func drain() {
    var farewells: [() -> Void] = []
    var wasClosed = false
    while let work = lock.withLock({ () -> (() -> Void)? in
      let backlog = existingBacklog()
      if let work = backlog.next() { return work }
      swap(&farewells, &backlog.afterLeaving)
      wasClosed = isClosed
      if wasClosed { setClosed(false) }
      owner.store(0, ordering: .relaxed)
      if !backlog.isVacant { state.store(Gate.free, ordering: .releasing) }
      return nil
    }) {
      work()
    }
    for work in farewells { work() }
    if wasClosed { wake() }
  }

  private func existingBacklog() -> Backlog {
    if let backlog { return backlog }
    let created = Backlog()
    backlog = created
    return created
  }
}
