import Synchronization

/// Decides when an operator that starts one signal after another has to pause.
///
/// Waiting at once would subscribe late to a hot signal, and miss its values. Never waiting would
/// let an endless run of signals that cannot pause flood the queue below. So a few starts go
/// ahead while downstream is paused, and the rest wait.
@usableFromInline
struct Pace: ~Copyable, Sendable {
  private let startsWhilePaused = Atomic<Int>(0)

  @usableFromInline init() {}

  @usableFromInline func mustWait(behind valve: Valve?) -> Bool {
    guard valve?.isPaused == true else {
      startsWhilePaused.store(0, ordering: .relaxed)
      return false
    }
    return startsWhilePaused.add(1, ordering: .relaxed).newValue > Valve.highWaterMark / 4
  }
}
