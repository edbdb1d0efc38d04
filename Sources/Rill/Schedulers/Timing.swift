extension Duration {
  /// An interval at least this long means never. A century: sums of shorter ones cannot overflow.
  @inlinable package static var never: Duration { .seconds(3_155_760_000 as Int64) }

  /// This interval, brought between zero and `never`, so that it is safe to do arithmetic with.
  @inlinable package var clampedInterval: Duration { Swift.min(Swift.max(self, .zero), .never) }
}

/// When a piece of work is due, on its scheduler's time.
package struct Timing: Sendable {
  package private(set) var deadline: Duration
  let period: Duration?
  let tolerance: Duration

  /// Nil if the work is never due.
  package init?(
    from now: Duration, after delay: Duration, every period: Duration? = nil,
    tolerance: Duration = .zero
  ) {
    if let period { require(period > .zero, "schedule: period must be positive") }
    guard delay < .never else { return nil }
    deadline = now + max(delay, .zero)
    self.period = period
    self.tolerance = tolerance.clampedInterval
  }

  /// The first beat after a run that starts at `now`, or nil if there is none.
  func next(afterRunAt now: Duration) -> Timing? {
    guard let period, period < .never else { return nil }
    var next = self
    next.deadline += period
    if next.deadline <= now {
      let sinceBeat = Duration(attoseconds: (now - deadline).attoseconds % period.attoseconds)
      next.deadline = now - sinceBeat + period
    }
    return next
  }
}
