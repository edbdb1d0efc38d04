import Synchronization

/// Starts a task. Every task of the library starts here.
@usableFromInline @discardableResult
package func spawn(_ work: @escaping @Sendable () async -> Void) -> Task<Void, Never> {
  SpawnHook.installed.load()?.start(work) ?? Task(operation: work)
}

/// Lets other tasks run. The library calls this in place of `Task.yield()`.
@usableFromInline nonisolated(nonsending) func yieldTurn() async {
  // A test that advances time on the main queue holds that queue, where a yield would wait.
  if SpawnHook.installed.load()?.ownsCurrentTask() == true && CurrentThread.isOnMainQueue {
    await hopToPreferredExecutor()
  } else {
    await Task.yield()
  }
}

@concurrent @inline(never) private func hopToPreferredExecutor() async {
  // Reads the task, so that the optimiser keeps the hop.
  _ = Task.isCancelled
}

/// Lets a test scheduler take over the tasks that its test starts.
package final class SpawnHook: Sendable {
  /// Starts the work as a task, or returns nil to leave it to the library.
  package typealias Start =
    @Sendable (_ work: @escaping @Sendable () async -> Void) -> Task<Void, Never>?

  fileprivate static let installed = AtomicLazyReference<SpawnHook>()

  fileprivate let start: Start
  fileprivate let ownsCurrentTask: @Sendable () -> Bool

  package init(start: @escaping Start, ownsCurrentTask: @escaping @Sendable () -> Bool) {
    self.start = start
    self.ownsCurrentTask = ownsCurrentTask
  }

  /// Only the first call has an effect.
  package func install() { _ = Self.installed.storeIfNil(self) }
}

/// Who is calling: a task, or else a thread. It stays the same for the length of a test.
package enum Caller: Hashable, Sendable {
  case task(Int)
  case thread(UInt)

  package static var current: Caller {
    // Safe: only the task's hash leaves the closure.
    withUnsafeCurrentTask { $0.map { .task($0.hashValue) } } ?? .thread(CurrentThread.id)
  }

  package static var isOnMainQueue: Bool { CurrentThread.isOnMainQueue }
}
