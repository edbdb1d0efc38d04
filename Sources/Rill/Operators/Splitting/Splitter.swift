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
  func pauseIfFull() { if !valve.isClosed { update {} } }

  /// The events of `subject`, for subscribers that count as this one's.
  func signal<Value, Failure>(of subject: Subject<Value, Failure>) -> Signal<Value, Failure> {
    Signal(source: { [events = subject.signal] sink in
      events.start(sink)
      let listener = Listener(sink.subscription.valve)
      self.update(witness: { listener }) { self.listeners.append(listener) }
      sink.subscription.addCleanUp {
        self.update(witness: { self.listeners.first }) { self.listeners.remove(listener) }
      }
    })
  }

  /// If the valve is closed on behalf of `witness` already, the other listeners need no look.
  private func update(witness: () -> Listener? = { nil }, _ change: () -> Void) {
    let (isDeserted, mustWake) = lock.withLock {
      change()
      guard hasOuter || !listeners.isEmpty else { return (true, false) }
      return (false, !(valve.isClosed && valve.isConfirmed(by: witness()?.valve)) && reassess())
    }
    if isDeserted { input.dispose() } else if mustWake { Subscription.afterEnding(valve.wake) }
  }

  /// Closes the valve or opens it. If it returns true, the caller has to wake it.
  private func reassess() -> Bool {
    let outer = hasOuter ? valve.downstream : nil
    if let outer, outer.blocker(for: .passing) != nil {
      return valve.closeOnBehalf(of: [outer.mindingOnlyWhatPasses])
    }
    if let outer, outer.blocker() != nil {
      return valve.closeOnBehalf(of: pausedListeners(unlessFor: []).map { $0 + [outer] } ?? [])
    }
    // One that waits in `zip` may need a group that is yet to come.
    let paused = pausedListeners(unlessFor: hasOuter ? .partner : [])
    return valve.closeOnBehalf(of: paused ?? [], opensForPartner: hasOuter)
  }

  /// The valves of all listeners. Nil if one has room, or is paused for `exception`.
  private func pausedListeners(unlessFor exception: Valve.Reasons) -> [Valve]? {
    var paused: [Valve] = []
    let first = listeners.first
    while let listener = listeners.first, paused.isEmpty || listener !== first {
      guard let valve = listener.valve, valve.blocker() != nil, valve.blocker(for: exception) == nil
      else { return nil }
      paused.append(valve)
      listeners.remove(listener)
      listeners.append(listener)
    }
    return paused
  }
}
