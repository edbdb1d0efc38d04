/// A place in a gate's queue, given to a sender that has to be slowed.
@usableFromInline
struct Ticket {
  /// How much work must have been started for this sender's to be next.
  let position: Int
}

/// The work that waits at a gate, and the policy for floods. The gate's lock guards it.
///
/// A sender waits while its work is more than `limit` places from the front. If the queue does not
/// move for `patience`, the owner may be blocked on that very sender, so the limit grows fourfold
/// and the patience twofold. A blocked owner so costs a few short waits in all, and a slow one
/// soon meets a patience that is longer than its handler.
final class Backlog {
  private static let initialLimit = 256
  private static let initialPatience = Duration.milliseconds(20)
  private static let greatestPatience = Duration.seconds(1)
  /// How long an owner goes on once somebody has offered to take over.
  private static let shift = Duration.milliseconds(1)

  @exclusivity(unchecked) private var queue = RingBuffer<() -> Void>()
  @exclusivity(unchecked) var afterLeaving: [() -> Void] = []
  @exclusivity(unchecked) private(set) var started = 0
  /// What other threads have left to the present owner.
  @exclusivity(unchecked) private var imposed = 0
  private var limit = Backlog.initialLimit
  private(set) var patience = Backlog.initialPatience
  private var lastStall: ContinuousClock.Instant?
  private var shiftEnd: ContinuousClock.Instant?
  /// Waiting senders that would take the gate over.
  var volunteers = 0
  /// The owner has left with work still queued, and a volunteer must go on with it.
  private(set) var isVacant = false

  /// True well before the limit, so that a source which can pause never has to wait.
  var shouldPauseSources: Bool { queue.count >= Backlog.initialLimit / 4 }

  func add(_ work: @escaping () -> Void, fromOwner: Bool) -> Ticket? {
    queue.append(work)
    guard !fromOwner else { return nil }
    imposed += 1
    return queue.count > limit || isOwnerOverworked ? Ticket(position: started + queue.count) : nil
  }

  /// The next piece of work, or nil if the owner is done: the queue is empty, or now vacant.
  func next() -> (() -> Void)? {
    if queue.isEmpty {
      forgetOldStalls()
    } else if isShiftOver() {
      isVacant = true
    } else {
      started += 1
      return queue.popFirst()
    }
    (imposed, shiftEnd) = (0, nil)
    return nil
  }

  func hasRoom(for ticket: Ticket) -> Bool { ticket.position - started <= limit }

  /// A queue can stay short and yet never empty, which would hold its owner for ever.
  var isOwnerOverworked: Bool { imposed > limit }

  func fillVacancy() -> Bool {
    defer { isVacant = false }
    return isVacant
  }

  /// Several senders may notice one stall; `waited` tells whether it is already accounted for.
  func noteStall(after waited: Duration) {
    guard waited >= patience else { return }
    limit = min(limit, .max / 8) * 4
    patience = min(patience * 2, Backlog.greatestPatience)
    lastStall = .now
  }

  private func isShiftOver() -> Bool {
    guard volunteers > 0 else { return false }
    guard let shiftEnd else {
      shiftEnd = .now + Backlog.shift
      return false
    }
    return .now >= shiftEnd
  }

  private func forgetOldStalls() {
    guard let stall = lastStall, .now - stall > Backlog.greatestPatience else { return }
    (limit, patience, lastStall) = (Backlog.initialLimit, Backlog.initialPatience, nil)
  }
}
