/// The inside of every subject and property: its subscribers, and how it ended.
///
/// Joining, leaving and sending all take their turn at one gate, so a subscriber gets exactly the
/// values that were sent after it joined. Subscriptions hold this and not the subject, which can
/// therefore be freed; the subject's `deinit` calls `abandon`.
class Broadcaster: Recipe, GateTarget, @unchecked Sendable {
  final let gate = Gate()
  final let valueType: Any.Type

  // Safe: these are committed at the gate, and so are ahead of the deliveries that are queued...
  @exclusivity(unchecked) private(set) final var ending: (any Error)??
  @exclusivity(unchecked) private final var isAbandoned = false
  /// The parent of all that is forwarded to the subject.
  @exclusivity(unchecked) final var feeds: Subscription?

  // ...and these belong to the gate's owner.
  @exclusivity(unchecked) final var members = LinkedList<Stage>()
  /// The valve of `feeds`.
  @exclusivity(unchecked) final var feedValve: RelayValve?

  init(of valueType: Any.Type) { self.valueType = valueType }

  // MARK: Sending

  /// Sends a value that is not kept. After the end there is nobody left to get it.
  @inline(__always) final func send<Value>(_ value: Value) {
    OpaqueValue.lend(value) { gate.send($0, to: self) }
  }

  /// For the gate's owner.
  final func deliver(_ value: borrowing OpaqueValue) {
    members.allSatisfy { member in
      member.send(value)
      return true
    }
    if feedValve != nil { pauseFeedsIfNobodyHasRoom() }
  }

  /// Fails, or completes if `error` is nil.
  final func finish(_ error: (any Error)?) {
    var sources: Subscription?
    let deliverEnding = { [self] in for member in dismissAll() { member.finish(error) } }
    let turn = gate.commit {
      guard ending == nil else { return false }
      (ending, sources) = (.some(error), feeds)
      return true
    } later: {
      deliverEnding
    }
    gate.take(turn, deliverEnding)
    sources?.dispose()
  }

  /// Lets go of the subscribers without an event, after those that are on their way.
  final func abandon() {
    StackGuard.check()
    let dismissed = Confined<[Stage]>([])
    gate.rearrange {
      isAbandoned = true
      return (self, dismissed)
    } _: { (subject: Broadcaster, dismissed: Confined<[Stage]>) in
      dismissed.value = subject.dismissAll()
    }
    withExtendedLifetime(dismissed) {}
  }

  private final func dismissAll() -> [Stage] {
    var all: [Stage] = []
    while let member = members.popFirst() {
      member.subscription.forgetSubject()
      all.append(member)
    }
    return all
  }

  // MARK: Joining and leaving

  override func start(_ stage: Stage) { join(stage, member: { stage }, replay: {}) }

  /// Adds a subscriber.
  ///
  /// `member` runs in the step in which it joins, and returns `stage` or a `CatchUp` for it.
  /// `replay` runs after that step, and before the ending if there is one.
  @inline(__always) final func join(_ stage: Stage, member: () -> Stage, replay: () -> Void) {
    var (ending, hasFeeds): ((any Error)??, Bool) = (nil, false)
    gate.rearrange {
      let member = member()
      (ending, hasFeeds) = (self.ending, feeds != nil)
      guard case .none = ending, !isAbandoned, stage.subscription.join(self, as: member) else {
        return nil
      }
      return (self, member)
    } _: { (subject: Broadcaster, member: Stage) in
      subject.members.append(member)
    }
    stage.subscription.valve?.mark(.listens)
    replay()
    if let ending { return stage.finish(ending) }
    if hasFeeds { subscribersDidChange(newcomer: stage.subscription) }
  }

  /// Takes out a subscriber that has ended. If it returns true, `subscribersDidChange` has to follow.
  final func dismiss(_ member: Stage) -> Bool {
    if gate.isOwnedByThisThread { member.subscription.valve?.mark(.wasCutOff) }
    var hasFeeds = false
    gate.rearrange {
      hasFeeds = feeds != nil
      return (self, member)
    } _: { (subject: Broadcaster, member: Stage) in
      subject.members.remove(member)
    }
    return hasFeeds
  }
}

/// Holds live events back from a new subscriber while it is sent earlier values.
final class CatchUp: Stage, GateTarget {
  let valueType: Any.Type
  /// The subject's sender drops it once it is free.
  @exclusivity(unchecked) private var gate: Gate?

  /// The caller has entered `gate`, and leaves it when the subscriber has caught up.
  init(_ subscriber: Stage, of valueType: Any.Type, behind gate: Gate) {
    (self.valueType, self.gate) = (valueType, gate)
    let step = Step(opaque: { value, stage in stage.cast(to: CatchUp.self).receive(value) })
    super.init(subscriber.subscription, step: step, next: subscriber) { stage, error in
      guard let gate = stage.cast(to: CatchUp.self).gate else { return stage.next!.finish(error) }
      gate.run { stage.next!.finish(error) }
    }
  }

  func deliver(_ value: borrowing OpaqueValue) { next!.send(value) }

  private func receive(_ value: borrowing OpaqueValue) {
    if gate != nil {
      if let gate, !gate.isFree { return gate.send(value, to: self) }
      gate = nil
    }
    deliver(value)
  }
}
