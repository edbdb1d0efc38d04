import Synchronization

/// A mutex stored inline in its owner. No user code may run while it is held.
package struct Lock: ~Copyable, Sendable {
  private let mutex = Mutex<Void>(())
  /// ThreadSanitizer cannot see the order that `Mutex` gives on Linux, but it sees this atomic's.
  private let handover = Atomic<Bool>(false)

  package init() {}

  @inline(__always)
  package func withLock<Result, Failure: Error>(
    _ body: () throws(Failure) -> Result
  ) throws(Failure) -> Result {
    lock()
    defer { unlock() }
    return try body()
  }

  /// Safe only if `unlock` follows on the same thread. For paths on which a closure is too slow in
  /// a debug build, or that let go of the lock in the middle.
  @inline(__always) func lock() {
    mutex._unsafeLock()
    _ = handover.load(ordering: .acquiring)
  }

  @inline(__always) func unlock() {
    handover.store(true, ordering: .releasing)
    mutex._unsafeUnlock()
  }
}

/// State that is reachable only under a lock.
///
/// Decide under the lock and act after it: return the closures to call and the values to let go
/// of, since a user's `deinit` may call back into the library. Keep a closure in a struct, or
/// take it out for good: as a bare `State`, each access would wrap it in two more thunks.
package final class Locked<State>: @unchecked Sendable {  // Safe: `lock` guards `state`.
  private let lock = Lock()
  @exclusivity(unchecked) private var state: State

  package init(_ state: State) { self.state = state }

  @inline(__always)
  package func withLock<Result, Failure: Error>(
    _ body: (inout State) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    try lock.withLock { () throws(Failure) in try body(&state) }
  }
}
