/// One subscription that deals a source's values out to inner signals: groups or windows.
///
/// The source runs while the outer signal, or any inner one, has a subscriber. It pauses when a
/// consumer of the outer signal is behind, or when no subscriber of an inner one has room. An outer
/// subscriber that waits for an inner signal, and an inner one that waits in `zip`, may be waiting
/// for the source itself, and so do not pause it alone.
final class Splitter: @unchecked Sendable {  // Safe: `lock` guards the vars.
  /// A subscriber of an inner signal.
  private final class Listener: ListNode {
    let valve: Valve?

    init(_ valve: Valve?) { self.valve = valve }
  }

  /// The source's subscription. It is no child of the outer one, which it may outlive.
  let input: Subscription
  private let valve: RelayValve
  private let lock = Lock()
  private var hasOuter = true
  /// One that has had room comes first, so that finding one with room is mostly one step.
  private var listeners = LinkedList<Listener>()

  init(_ outer: Subscription) {
    valve = RelayValve(downstream: outer.valve, heeding: [])
    input = Subscription(valve: valve)
    outer.addCleanUp { self.update { self.hasOuter = false } }
    pauseIfFull()
  }

  /// Call after each value.
  func pauseIfFull() { update {} }

  /// The events of `subject`, for subscribers that count as this one's.
  func signal<Value, Failure>(of subject: Subject<Value, Failure>) -> Signal<Value, Failure> {
    Signal(source: { [events = subject.signal] sink in
      events.start(sink)
      let listener = Listener(sink.subscription.valve)
      self.update { self.listeners.append(listener) }
      sink.subscription.addCleanUp { self.update { self.listeners.remove(listener) } }
    })
  }

  private func update(_ change: () -> Void) {
    let (isDeserted, mustWake) = lock.withLock {
      change()
      return (!hasOuter && listeners.isEmpty, valve.closeOnBehalf(of: pausing()))
    }
    if isDeserted { input.dispose() } else if mustWake { valve.wake() }
  }

  /// The subscribers that the source has to wait for. None if it may go on.
  private func pausing() -> [Valve] {
    let outer = hasOuter ? valve.downstream : nil
    if let outer, outer.blocker(for: [.consumer, .timeSlice]) != nil { return [outer] }
    var paused: [Valve] = []
    let first = listeners.first
    while let listener = listeners.first, paused.isEmpty || listener !== first {
      guard let valve = listener.valve, valve.blocker() != nil else { return [] }
      paused.append(valve)
      listeners.remove(listener)
      listeners.append(listener)
    }
    if let outer, outer.blocker() != nil { return paused + [outer] }
    let needsNewGroup = hasOuter && paused.contains { $0.blocker(for: .partner) != nil }
    return needsNewGroup ? [] : paused
  }
}
