import Observation
import Synchronization

/// A property's part in Observation.
///
/// Observers are told after the write, and not before it as `@Observable` does: one that reads
/// again at once, or on another thread, would otherwise see the old value and never the new.
@usableFromInline
final class ChangeNotifier: Observable, Sendable {
  private let registrar = ObservationRegistrar()
  /// Until the value has been read nobody can be observing it, and a write can skip the registrar.
  /// The property's lock orders this with the reads and writes of the value.
  @usableFromInline let hasBeenRead = Atomic<Bool>(false)

  @usableFromInline init() {}

  @usableFromInline func willRead() {
    hasBeenRead.store(true, ordering: .relaxed)
    registrar.access(self, keyPath: \.registrar)
  }

  @inlinable @inline(__always) func didWrite() {
    if hasBeenRead.load(ordering: .relaxed) { notify() }
  }

  @usableFromInline func notify() { registrar.withMutation(of: self, keyPath: \.registrar) {} }
}

/// The properties that a closure has read.
///
/// Observation starts to watch only when the closure has returned, so it misses what another
/// thread writes meanwhile. This finds such writes.
@usableFromInline
final class ReadLog {
  private static let scope = ThreadScoped<ReadLog>()

  private var checks: [() -> Bool] = []

  /// The log that this thread is keeping, if any.
  @usableFromInline static var active: ReadLog? { scope.current }

  var hasStaleRead: Bool { checks.contains { $0() } }

  @usableFromInline func add(isStale: @escaping () -> Bool) { checks.append(isStale) }

  func record<Result>(_ read: () -> Result) -> Result { Self.scope.withValue(self, read) }
}
