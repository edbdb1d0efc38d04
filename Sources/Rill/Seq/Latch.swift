import Dispatch
import Synchronization

/// One word that lets one thread at a time compute a value, and says when the value is final.
///
/// Unlike a `Lock`, it is held while user code runs. So it knows its owner, and turns a wait that
/// could never end into a message.
@usableFromInline
struct Latch: ~Copyable, Sendable {
  private struct BlockedReader {
    let owner: UInt
    let wakeUp: DispatchSemaphore
  }

  // Any other state is the owner's thread, an aligned address whose low bits are spare.
  @inlinable static var free: UInt { 0 }
  @inlinable static var settled: UInt { 1 }
  private static var hasWaiters: UInt { 2 }
  private static var thisThread: UInt { CurrentThread.id & ~3 }

  /// By waiting thread. One table for all latches keeps each at a word, and shows cycles.
  private static let waiters = Locked<[UInt: BlockedReader]>([:])

  @usableFromInline let state: Atomic<UInt>

  @inlinable init(isSettled: Bool = false) { state = Atomic(isSettled ? Self.settled : Self.free) }

  @inlinable var isSettled: Bool { state.load(ordering: .acquiring) == Self.settled }

  /// Makes this thread the owner, waiting if need be. Returns false if the latch has settled.
  @usableFromInline func claim() -> Bool {
    while !isSettled {
      if claimOrWait() { return true }
    }
    return false
  }

  /// Makes this thread the owner, or else returns false once the present owner may have left.
  @usableFromInline func claimOrWait() -> Bool {
    let (isClaimed, seen) = state.compareExchange(
      expected: Self.free, desired: Self.thisThread, ordering: .acquiring)
    if !isClaimed && seen != Self.settled { wait(for: seen & ~Self.hasWaiters) }
    return isClaimed
  }

  /// Gives up ownership; if `settling`, nobody can claim the latch again.
  @usableFromInline func release(settling: Bool) {
    let before = state.exchange(settling ? Self.settled : Self.free, ordering: .releasing)
    guard before & Self.hasWaiters != 0 else { return }
    // Those who wait at another latch of this thread wake too, and wait again.
    Self.waiters.withLock { waiters in
      for (thread, waiter) in waiters where waiter.owner == Self.thisThread {
        waiters[thread] = nil
        waiter.wakeUp.signal()
      }
    }
  }

  private func wait(for owner: UInt) {
    let wakeUp = DispatchSemaphore(value: 0)
    let mustWait = Self.waiters.withLock { waiters in
      let flagged = owner | Self.hasWaiters
      let seen = state.compareExchange(expected: owner, desired: flagged, ordering: .relaxed)
      guard seen.exchanged || seen.original == flagged else { return false }
      var blocker = owner
      while let waiter = waiters[blocker] { blocker = waiter.owner }
      // Not a `precondition`, whose message a release build drops.
      if blocker == Self.thisThread { fatalError("Seq: an element must not depend on itself") }
      waiters[Self.thisThread] = BlockedReader(owner: owner, wakeUp: wakeUp)
      return true
    }
    if mustWait { wakeUp.wait() }
  }
}
