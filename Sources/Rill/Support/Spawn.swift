import Synchronization

/// Starts a task. Every task of the library starts here.
@usableFromInline @discardableResult
package func spawn(_ work: @escaping @Sendable () async -> Void) -> Task<Void, Never> {
  SpawnHook.installed.load()?.start(work) ?? Task(operation: work)
}

/// Lets a test scheduler take over the tasks that its test starts.
package final class SpawnHook: Sendable {
  /// Starts the work as a task, or returns nil to leave it to the library.
  package typealias Start =
    @Sendable (_ work: @escaping @Sendable () async -> Void) -> Task<Void, Never>?

  fileprivate static let installed = AtomicLazyReference<SpawnHook>()

  fileprivate let start: Start

  private init(_ start: @escaping Start) { self.start = start }

  /// Only the first call has an effect.
  package static func install(_ start: @escaping Start) {
    _ = installed.storeIfNil(SpawnHook(start))
  }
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
