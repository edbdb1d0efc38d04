/// Tells a drain when to step aside, so that a flood does not starve its queue or actor.
@usableFromInline
struct DrainBudget {
  private static let timeLimit = Duration.milliseconds(2)
  /// Virtual time stands still during a drain, so there has to be a count as well.
  private static let eventLimit = 4096

  private let now: () -> Duration
  private var began = Duration.zero
  @usableFromInline var events = 0
  @usableFromInline var nextCheck = 1
  @usableFromInline var isSpent = false

  @usableFromInline init(now: @escaping () -> Duration) { self.now = now }

  @usableFromInline mutating func renew() {
    (began, events, nextCheck, isSpent) = (now(), 0, 1, false)
  }

  /// Counts one event, and returns `isSpent`.
  @inlinable @discardableResult mutating func spend() -> Bool {
    events &+= 1
    if events == nextCheck { check() }
    return isSpent
  }

  /// Reading the clock costs more than a quick handler, so it is read ever less often.
  @usableFromInline mutating func check() {
    nextCheck += min(events, 32)
    isSpent = isSpent || events >= Self.eventLimit || now() - began >= Self.timeLimit
  }
}
