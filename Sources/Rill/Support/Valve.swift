import Synchronization

/// How an operator that queues asks the sources above it to pause.
///
/// Valves form a chain that points downstream, and a source is paused while any on its chain is
/// closed. Pausing therefore costs the same however many sources there are.
@usableFromInline
class Valve: @unchecked Sendable {  // Safe: `lock` guards the mutable fields.
  /// How many values an operator queues before it closes its valve.
  @inlinable static var highWaterMark: Int { 256 }

  /// A paused source.
  final class Waiter: Link {
    let resume: () -> Void

    init(resume: @escaping () -> Void) { self.resume = resume }
  }

  @usableFromInline final let downstream: Valve?
  @usableFromInline final let closed = Atomic<Bool>(false)
  @usableFromInline final let lock = Lock()
  @exclusivity(unchecked) private final var waiters = LinkedList<Waiter>()
  @exclusivity(unchecked) private final var isWaking = false

  @usableFromInline init(downstream: Valve?) { self.downstream = downstream }

  #if DEBUG
    deinit { StackGuard.check() }
  #endif

  @inlinable final var isClosed: Bool { closed.load(ordering: .sequentiallyConsistent) }

  /// Whether this valve or one below it is closed.
  @usableFromInline final var isPaused: Bool {
    StackGuard.check()
    return isClosed || downstream?.isPaused == true
  }

  final var firstClosed: Valve? {
    StackGuard.check()
    return isClosed ? self : downstream?.firstClosed
  }

  /// Runs no other code, so it may be called under a lock. After opening, call `wake()`.
  @inlinable final func setClosed(_ isClosed: Bool) {
    closed.store(isClosed, ordering: .sequentiallyConsistent)
  }

  /// Opens the valve and runs the paused sources, on this thread.
  @usableFromInline final func open() {
    setClosed(false)
    wake()
  }

  /// Runs the paused sources in turn, for as long as the valve stays open.
  @usableFromInline final func wake() {
    // One loop at a time: sources that wake each other would otherwise nest without limit.
    var waiter = lock.withLock { isWaking ? nil : nextWaiter() }
    while let current = waiter {
      current.resume()
      waiter = lock.withLock { nextWaiter() }
      withExtendedLifetime(current) {}
    }
  }

  /// Returns false, and keeps nothing, if the valve is open.
  final func add(_ waiter: Waiter) -> Bool {
    lock.withLock {
      guard isClosed else { return false }
      waiters.append(waiter)
      return true
    }
  }

  final func remove(_ waiter: Waiter) { lock.withLock { waiters.remove(waiter) } }

  /// Runs a paused source where it should go on. `subscribe(on:)` overrides this.
  func resume(_ source: @escaping () -> Void) {
    if let downstream { downstream.resume(source) } else { source() }
  }

  private final func nextWaiter() -> Waiter? {
    let waiter = isClosed ? nil : waiters.popFirst()
    isWaking = waiter != nil
    return waiter
  }
}
