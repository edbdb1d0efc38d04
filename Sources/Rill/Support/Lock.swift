import Synchronization

/// A mutex stored inline in its owner. No user code may run while it is held.
@usableFromInline
package struct Lock: ~Copyable, Sendable {
  @usableFromInline let mutex = Mutex<Void>(())
  /// ThreadSanitizer cannot see the order that `Mutex` gives on Linux, but it sees this atomic's.
  @usableFromInline let handover = Atomic<Bool>(false)

  @inlinable package init() {}

  @inlinable @inline(__always)
  package func withLock<Result, Failure: Error>(
    _ body: () throws(Failure) -> Result
  ) throws(Failure) -> Result {
    // Safe: the `defer` pairs every lock with an unlock on the same thread.
    mutex._unsafeLock()
    _ = handover.load(ordering: .acquiring)
    defer {
      handover.store(true, ordering: .releasing)
      mutex._unsafeUnlock()
    }
    return try body()
  }
}

/// State that is reachable only under a lock.
///
/// Decide under the lock and act after it: return the closures to call and the values to let go
/// of, since a user's `deinit` may call back into the library.
@usableFromInline
package final class Locked<State>: @unchecked Sendable {  // Safe: `lock` guards `state`.
  @usableFromInline let lock = Lock()
  @usableFromInline @exclusivity(unchecked) var state: State

  @inlinable package init(_ state: State) { self.state = state }

  @inlinable @inline(__always)
  package func withLock<Result, Failure: Error>(
    _ body: (inout State) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    try lock.withLock { () throws(Failure) in try body(&state) }
  }
}
