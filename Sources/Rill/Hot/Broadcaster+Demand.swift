import Synchronization

// A source that feeds a subject pauses only while all the subject's subscribers have, so that a
// diamond never stalls.
extension Broadcaster {
  @usableFromInline func makeFeed() -> Subscription {
    let (feeds, hasEnded) = gate.lock.withLock {
      if self.feeds == nil {
        let valve = Valve(downstream: gate)
        self.feeds = Subscription(valve: valve)
        gate.tidyLocked(self) { $0.demand = valve }
      }
      return (self.feeds!, ending != nil)
    }
    if hasEnded { feeds.dispose() }
    return feeds.makeDependent(valve: feeds.valve)
  }

  /// For the gate's owner.
  @inlinable @inline(never) func pauseFeedsIfNobodyHasRoom() {
    var hasSubscriber = false
    let nobodyHasRoom = members.allSatisfy { member in
      if member.sink.isClosed { return true }
      hasSubscriber = true
      return member.sink.subscription.isPaused
    }
    if nobodyHasRoom && hasSubscriber { pauseFeeds() }
  }

  @usableFromInline func pauseFeeds() {
    guard let demand else { return }
    demand.setClosed(true)
    members.allSatisfy { member in
      if !member.isAwaited.exchange(true, ordering: .sequentiallyConsistent) {
        let subscription = member.sink.subscription
        subscription.whenReadyOrClosed(behind: subscription.valve) { [weak member] in
          member?.isAwaited.store(false, ordering: .sequentiallyConsistent)
          if let valve = subscription.valve, !subscription.isClosed {
            valve.resume(demand.open)
          } else {
            demand.open()
          }
        }
      }
      return true
    }
  }

  /// A new subscriber has room. Deliveries queued ahead of its joining do not know that, so the
  /// valve is opened after them.
  @usableFromInline func reopen(_ demand: Valve) {
    let isNow = gate.lock.withLock {
      guard gate.claim() else {
        gate.enqueueQuietly { [gate] in
          demand.setClosed(false)
          gate.afterLeaving(demand.wake)
        }
        return false
      }
      gate.releaseLocked()
      return true
    }
    if isNow { demand.open() }
  }
}
