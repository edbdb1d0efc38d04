/// One subscription of `flatMapGroups`: the group of each key, and when it expires.
///
/// Only the source and the timer hold it, so its `deinit` knows that nothing can reach the groups.
final class Router<Key: Hashable, Value: Sendable> {
  typealias Group = KeyGroup<Key, Value>

  /// The groups that take values. The pipelines hold this, to take their groups out.
  final class Table {
    // Safe: `lock` guards the rest, and each group's `expiresAt` and `isListed`.
    private let lock = Lock()
    @exclusivity(unchecked) private var groups: [Key: Group] = [:]
    /// In the order in which they expire, or if they do not, in which they appeared.
    @exclusivity(unchecked) private var order = LinkedList<Group>()
    @exclusivity(unchecked) private var hasTimer = false

    /// The group of `key`, which from now on expires at `expiresAt`, if that is given.
    func find(_ key: Key, renewingUntil expiresAt: Duration?) -> Group? {
      lock.withLock {
        guard let group = groups[key] else { return nil }
        guard let expiresAt else { return group }
        group.expiresAt = expiresAt
        order.remove(group)
        order.append(group)
        return group
      }
    }

    /// Returns true if no timer is set. The caller then has to set one, if keys expire.
    func add(_ group: Group) -> Bool {
      lock.withLock {
        groups[group.key] = group
        order.append(group)
        return !exchange(&hasTimer, with: true)
      }
    }

    func remove(_ group: Group) { lock.withLock { unlist(group) } }

    /// Takes out the first group, if it has expired by `now` or that is nil.
    func takeFirst(expiredBy now: Duration?) -> Group? {
      lock.withLock {
        guard let group = order.first, group.expiresAt <= now ?? group.expiresAt else { return nil }
        unlist(group)
        return group
      }
    }

    /// For a timer that has fired: when it has to fire next, if at all.
    func nextExpiry() -> Duration? {
      lock.withLock {
        hasTimer = !order.isEmpty
        return order.first?.expiresAt
      }
    }

    private func unlist(_ group: Group) {
      guard exchange(&group.isListed, with: false) else { return }
      order.remove(group)
      groups[group.key] = nil
    }
  }

  /// The source's subscription.
  let input: Subscription
  let table = Table()
  private let brake: GroupBrake
  private let expiry: (idle: Duration, scheduler: any Scheduler)?

  init(_ outer: Subscription, expiry: (idle: Duration, scheduler: any Scheduler)?) {
    self.expiry = expiry.map { ($0.idle.clampedInterval, $0.scheduler) }
    brake = GroupBrake(downstream: outer.valve)
    input = outer.addChild(valve: brake.valve)
  }

  deinit { while let group = table.takeFirst(expiredBy: nil) { group.abandon() } }

  /// Gives `value` to the group of `key`. Returns the group if it is new, and has to be run.
  func route(_ value: Value, key: Key) -> Group? {
    brake.holdForNextClaim()
    var expiresAt: Duration?
    if let expiry {
      // Not left to the timer alone, which a busy source may keep from running.
      let now = expiry.scheduler.now
      expire(upTo: now)
      expiresAt = now + expiry.idle
    }
    if let group = table.find(key, renewingUntil: expiresAt) {
      if group.accept(value) { return nil }
      table.remove(group)
    }
    let group = Group(key, first: value, expiresAt: expiresAt ?? .never, brake: brake)
    if table.add(group), let expiry { sleep(for: expiry.idle, on: expiry.scheduler) }
    return group
  }

  func completeAll() { expire(upTo: nil) }

  private func expire(upTo now: Duration?) {
    while let group = table.takeFirst(expiredBy: now) { group.complete() }
  }

  private func sleep(for delay: Duration, on scheduler: any Scheduler) {
    input.schedule(on: scheduler, after: delay) { [self] in
      expire(upTo: scheduler.now)
      if let next = table.nextExpiry() { sleep(for: next - scheduler.now, on: scheduler) }
    }
  }
}
