// A source that feeds a subject pauses only while all the subject's subscribers have, so that a
// diamond never stalls.
extension Broadcaster {
  /// A subscription that pauses while no subscriber has room, and ends when the subject does.
  final func makeFeed() -> Subscription {
    var (parent, hasEnded): (Subscription?, Bool) = (nil, false)
    gate.rearrange {
      defer { (parent, hasEnded) = (feeds, ending != nil) }
      guard feeds == nil else { return nil }
      let valve = RelayValve(downstream: gate, role: .queue)
      feeds = Subscription(valve: valve)
      return (self, valve)
    } _: { (subject: Broadcaster, valve: RelayValve) in
      subject.feedValve = valve
    }
    if hasEnded { parent!.dispose() }
    return parent!.makeDependent(valve: parent!.valve)
  }

  /// For the gate's owner.
  final func pauseFeedsIfNobodyHasRoom() {
    guard let valve = feedValve else { return }
    // The queues that `prefetch` means are those of the subscribers.
    if valve.limit != Valve.defaultLimit {
      for member in members.all { member.subscription.valve?.limitNextQueue(to: valve.limit) }
    }
    let mayPause = members.allSatisfy { member in
      member.subscription.hasEnded || !valve.isKeptOpen(by: member.subscription.valve)
    }
    guard mayPause || valve.isClosed else { return }
    let live = mayPause ? members.all.map(\.subscription).filter { !$0.hasEnded } : []
    if valve.follow(live.compactMap(\.valve)) { gate.afterLeaving(valve.wake) }
  }

  /// Decides afresh whether the feeds pause, after the deliveries that are queued.
  final func subscribersDidChange(newcomer: Subscription? = nil) {
    // In this order: a delivery that begins after the first look sees the change by itself.
    guard !gate.isFree || gate.readCommitted({ feeds })?.valve?.isClosed == true else { return }
    let reassess = { [self] in
      guard let valve = feedValve, valve.isClosed else { return }
      let witness = newcomer ?? members.first?.subscription
      if witness?.hasEnded == false && valve.isConfirmed(by: witness?.valve) { return }
      pauseFeedsIfNobodyHasRoom()
    }
    if case .now = gate.commit(later: { reassess }) { gate.take(.now, reassess) }
  }
}
