import Synchronization

/// Decides when an operator that starts one signal after another has to pause.
///
/// Waiting at once would subscribe late to a hot signal, and miss its values. Never waiting would
/// let an endless loop of signals that cannot pause flood the queue below. So some rounds go ahead
/// while downstream is paused, and the count starts afresh at each event from outside the loop.
struct LoopLimit: ~Copyable, Sendable {
  private let roundsWhilePaused = Atomic<Int>(0)

  /// How many rounds go ahead while `blocker` is closed.
  static func rounds(before blocker: Valve) -> Int {
    max(4, min(blocker.limit, Valve.defaultLimit) / 4)
  }

  func reset() { roundsWhilePaused.store(0, ordering: .relaxed) }

  /// Counts a round, and returns whether it has to wait for room.
  func mustWait(behind valve: Valve?) -> Bool {
    guard let blocker = valve?.blocker() else {
      reset()
      return false
    }
    guard roundsWhilePaused.load(ordering: .relaxed) < Self.rounds(before: blocker) else {
      return true
    }
    roundsWhilePaused.add(1, ordering: .relaxed)
    return false
  }
}
