/// One subscription of `flatMapGroups`: the group of each key, and when it expires.
final class Router<Key: Hashable, Value: Sendable> {
  typealias Group = KeyGroup<Key, Value>

  /// The source's subscription.
  let input: Subscription
  private let valve: RelayValve
  private let expiry: (idle: Duration, scheduler: any Scheduler)?

  // `lock` guards the rest, and each group's `expiresAt`.
  private let lock = Lock()
  private var groups: [Key: Group] = [:]
  /// In the order in which they expire, or if they do not, in which they appeared.
  private var order = LinkedList<Group>()
  private var hasTimer = false

  init(_ outer: Subscription, expiry: (idle: Duration, scheduler: any Scheduler)?) {
    self.expiry = expiry
    valve = RelayValve(downstream: outer.valve, role: .queue)
    input = outer.addChild(valve: valve)
  }

  /// Nothing can send to the groups any more, and their pipelines hold them.
  deinit { for group in order.all { group.abandon() } }

  /// Gives `value` to the group of `key`. `start` is called with a group that is new.
  func route(_ value: Value, key: Key, start: (Group) -> Void) {
    // Not left to the timer alone, which a busy source may keep from running.
    let expiresAt = expiry.map { expiry in
      let now = expiry.scheduler.now
      expire(upTo: now)
      return now + expiry.idle.clampedInterval
    }
    if let group = lock.withLock({ groups[key].map { renew($0, until: expiresAt) } }) {
      if group.accept(value) { return }
      forget(group)
    }
    let group = Group(key, first: value, pausing: valve)
    let needsTimer = lock.withLock {
      groups[key] = group
      order.append(group)
      group.expiresAt = expiresAt ?? .never
      return !exchange(&hasTimer, with: true)
    }
    start(group)
    if needsTimer, let expiry { sleep(for: expiry.idle, on: expiry.scheduler) }
  }

  func forget(_ group: Group) {
    lock.withLock {
      order.remove(group)
      if groups[group.key] === group { groups[group.key] = nil }
    }
  }

  func completeAll() { expire(upTo: nil) }

  /// Call under the lock.
  private func renew(_ group: Group, until expiresAt: Duration?) -> Group {
    guard let expiresAt else { return group }
    group.expiresAt = expiresAt
    order.remove(group)
    order.append(group)
    return group
  }

  private func expire(upTo now: Duration?) {
    func takeExpired() -> Group? {
      guard let group = order.first, group.expiresAt <= now ?? group.expiresAt else { return nil }
      order.remove(group)
      return groups.removeValue(forKey: group.key)
    }
    while let group = lock.withLock(takeExpired) { group.complete() }
  }

  private func sleep(for delay: Duration, on scheduler: any Scheduler) {
    input.schedule(on: scheduler, after: delay) { [self] in
      expire(upTo: scheduler.now)
      let next = lock.withLock {
        hasTimer = !order.isEmpty
        return order.first?.expiresAt
      }
      if let next { sleep(for: next - scheduler.now, on: scheduler) }
    }
  }
}
