/// Tells a drain when to step aside, so that a flood does not starve its queue or actor.
struct TimeSlice {
  private static let timeLimit = Duration.milliseconds(2)
  /// Virtual time stands still during a drain, so there has to be a count as well.
  private static let eventLimit = 4096

  private let now: () -> Duration
  private var began = Duration.zero
  var events = 0
  var nextCheck = 1
  var isSpent = false

  init(now: @escaping () -> Duration) { self.now = now }

  static func realTime() -> TimeSlice {
    let origin = ContinuousClock.now
    return TimeSlice { .now - origin }
  }

  mutating func renew() {
    (began, events, nextCheck, isSpent) = (now(), 0, 1, false)
  }

  /// Counts one event, and returns `isSpent`.
  @discardableResult @inline(__always) mutating func spend() -> Bool {
    events &+= 1
    if events == nextCheck { check() }
    return isSpent
  }

  /// Reading the clock costs more than a quick handler, so it is read ever less often.
  @inline(never) mutating func check() {
    nextCheck &+= min(events, 32)
    isSpent = isSpent || events >= Self.eventLimit || now() - began >= Self.timeLimit
  }
}
