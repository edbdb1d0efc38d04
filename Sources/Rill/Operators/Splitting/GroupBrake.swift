import Synchronization

/// Pauses the source of `flatMapGroups` while any of its groups is full.
///
/// A relay opens as soon as what it waits for has room, so it waits for one group at a time. Those
/// that fill meanwhile, in a burst that cannot be paused, line up and hold the source in turn.
final class GroupBrake {
  /// A full group's place in the line.
  final class Claim: ListNode {
    /// The claim is met when one of them has room. Empty while it is not in the line.
    fileprivate var valves: [Valve] = []
  }

  let valve: RelayValve
  private let hasClaims = Atomic(false)

  // `lock` guards these, and the claims.
  private let lock = Lock()
  private var line = LinkedList<Claim>()
  /// The first in the line, once the valve has closed on its behalf.
  private var holder: Claim?

  init(downstream: Valve?) { valve = RelayValve(downstream: downstream, role: .queue) }

  /// Says what a group waits for, if anything. If it returns true, the caller has to wake the valve.
  func update(_ claim: Claim, waitingFor valves: [Valve]) -> Bool {
    lock.withLock {
      dropHolderIfMet()
      if claim.valves.isEmpty && !valves.isEmpty { line.append(claim) }
      if valves.isEmpty { line.remove(claim) }
      claim.valves = valves
      return (holder == nil || holder === claim) && hold()
    }
  }

  /// Call for each value, since the valve opens by itself when the holder has room.
  func holdForNextClaim() {
    guard hasClaims.load(ordering: .relaxed), !valve.isClosed else { return }
    let mustWake = lock.withLock {
      dropHolderIfMet()
      return holder == nil && hold()
    }
    if mustWake { valve.wake() }
  }

  private func dropHolderIfMet() {
    guard !valve.isClosed, let claim = holder.take() else { return }
    line.remove(claim)
    claim.valves = []
  }

  /// Closes the valve for the first claim that is not met, or opens it if there is none.
  private func hold() -> Bool {
    var mustWake = false
    repeat {
      holder = line.first
      mustWake = valve.closeOnBehalf(of: holder?.valves ?? []) || mustWake
      dropHolderIfMet()
    } while holder == nil && !line.isEmpty
    hasClaims.store(!line.isEmpty, ordering: .relaxed)
    return mustWake
  }
}
