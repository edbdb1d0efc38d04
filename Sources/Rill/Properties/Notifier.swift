import Dispatch
import Observation
import Synchronization

/// A property's part in Observation.
///
/// Observation does not say whether it is tracking a read, nor when it starts to watch, which is
/// only after the reader has returned. But it hashes a key path at both moments, so the key paths
/// here have an index that notices. Should it ever not, every read counts as tracked.
final class Notifier: Observable, Sendable {
  fileprivate struct Probe: Hashable {
    func hash(into _: inout Hasher) { GraphThread.current.isProbeHeard = true }
  }

  private static let probe: KeyPath<Notifier, Bool> & Sendable = \.[Probe()]
  private static let isProbeProven = Atomic(false)

  fileprivate let registrar = ObservationRegistrar()
  private let probe = Notifier.probe

  /// The first tries the probe on itself, since Observation leaks an object that is freed while a
  /// read of it is being tracked, as a spare one would be.
  init() {
    guard !Self.isProbeProven.load(ordering: .relaxed) else { return }
    if withObservationTracking({ isProbeHeard(on: .current) }, onChange: {}) {
      Self.isProbeProven.store(true, ordering: .relaxed)
    }
  }

  fileprivate subscript(_: Probe) -> Bool { true }
  fileprivate subscript(_: Reading.Key) -> Bool { true }

  /// Whether the read that the caller is about to make needs a `Reading`.
  @inline(__always) func isTracking(on thread: GraphThread) -> Bool {
    isProbeHeard(on: thread) || !Self.isProbeProven.load(ordering: .relaxed)
  }

  @inline(__always) private func isProbeHeard(on thread: GraphThread) -> Bool {
    thread.isProbeHeard = false
    registrar.access(self, keyPath: probe)
    return thread.isProbeHeard
  }
}

/// The tracked reads of one value of a property. Their observers are told when it is out of date.
///
/// They are told after the write, and not before it as by `@Observable`: one that reads again at
/// once, or on another thread, would otherwise see the old value and never the new.
final class Reading: @unchecked Sendable {  // Safe: the graph's lock guards `stamp`.
  fileprivate final class Key: Hashable, @unchecked Sendable {  // Safe: `notifier` is set once.
    let isOutdated = Atomic<Bool>(false)
    private weak var notifier: Notifier?

    init(of notifier: Notifier) { self.notifier = notifier }

    static func == (one: Key, other: Key) -> Bool { one === other }

    /// An observer that starts to watch after the write has missed the news, and is told again.
    func hash(into hasher: inout Hasher) {
      hasher.combine(ObjectIdentifier(self))
      guard isOutdated.load(ordering: .sequentiallyConsistent),
        GraphThread.current.notifying !== self
      else { return }
      (CurrentThread.isOnMainQueue ? DispatchQueue.main : .global()).async { self.notify() }
    }

    func notify() {
      guard let notifier else { return }
      let thread = GraphThread.current
      let outer = exchange(&thread.notifying, with: self)
      notifier.registrar.withMutation(of: notifier, keyPath: \.[self]) {}
      thread.notifying = outer
    }
  }

  /// For a derivation: the version that was read, and the time up to which it has every edit.
  var stamp: Int64 = -1
  let time: Int64

  private let notifier: Notifier
  private let key: Key

  init(of notifier: Notifier, at time: Int64 = 0) {
    (self.notifier, self.time, key) = (notifier, time, Key(of: notifier))
  }

  /// Makes the observer that is tracking this thread one of those to be told.
  func track() { notifier.registrar.access(notifier, keyPath: \.[key]) }

  func notify() {
    key.isOutdated.store(true, ordering: .sequentiallyConsistent)
    key.notify()
  }
}
