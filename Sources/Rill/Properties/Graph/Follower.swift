/// What a node sends to its followers for each edit that reaches it.
struct PropertyEvent: Sendable {
  let version: Version
  /// When the edit was made.
  let time: Int64
  let tag: EditTag
}

/// One subscriber of a property. It passes on the versions that are new to that subscriber.
final class Follower: Stage {
  /// Keeps the property in the graph.
  private let owner: AnyObject?
  /// Whether the next stage takes the events, and not their values.
  private let sendsEvents: Bool
  /// The first value has every edit up to this time in it.
  @exclusivity(unchecked) private var since: Int64 = 0
  @exclusivity(unchecked) private var stamp: Int64 = -1

  init(_ next: Stage, of owner: AnyObject?, sendsEvents: Bool) {
    (self.owner, self.sendsEvents) = (owner, sendsEvents)
    let step = Step { (event: PropertyEvent, stage) in stage.cast(to: Follower.self).receive(event) }
    super.init(next.subscription, step: step, next: next)
  }

  /// Sends the current value on this thread, and then the edits that have come meanwhile.
  ///
  /// `begin` calls `join`, and returns the current version and the time up to which it is current.
  @inline(__always) func start(
    _ thread: GraphThread, begin: (_ join: (Broadcaster) -> Void) -> (Version, Int64)
  ) {
    let gate = Gate()
    _ = gate.tryEnter()
    let member = CatchUp(self, of: PropertyEvent.self, behind: gate)
    let (version, time) = begin { $0.start(member) }
    thread.outsideEvaluation {
      since = time
      receive(PropertyEvent(version: version, time: .max, tag: EditTag()))
      _ = consume version
      gate.leave()
    }
  }

  @inline(__always) private func receive(_ event: PropertyEvent) {
    guard event.time > since && event.version.stamp != stamp else { return }
    stamp = event.version.stamp
    if sendsEvents { Sink<PropertyEvent, Never>(next!).send(event) } else { event.version.send(to: next!) }
  }
}

extension Derivation {
  /// The current version. A closure that is being evaluated follows it, and else Observation does.
  @inline(__always) final func read(of owner: AnyObject) -> Version {
    let thread = GraphThread.current
    if let evaluation = thread.evaluation { return evaluation.read(self, of: owner) }
    if notifier.isTracking(on: thread) { return readForObservation(on: thread) }
    Graph.shared.lock.lock()
    return Evaluation.resolveAndUnlock(self, in: .newest, on: thread) { _ in }
  }

  /// Sends the current value to `follower`, and then each later one.
  final func follow(_ follower: Follower) {
    let (graph, thread) = (Graph.shared, GraphThread.current)
    var isOver = false
    follower.start(thread) { join in
      join(broadcaster)
      graph.lock.lock()
      subscribers += 1
      let time = graph.now
      let version = Evaluation.resolveAndUnlock(self, in: .newest, on: thread) { _ in
        guard isConstant else { return }
        if let wave = activeWave { wave.frozen.append(self) } else { isOver = true }
      }
      return (version, time)
    }
    follower.subscription.addCleanUp { [self] in graph.lock.withLock { subscribers -= 1 } }
    if isOver { abandonSubscribers() }
  }

  private func readForObservation(on thread: GraphThread) -> Version {
    Graph.shared.lock.lock()
    let isKnown = !isNewestStale && readings.last?.stamp == newest.version?.stamp
    // It is listed before the closure runs, so that a write meanwhile is not missed.
    if !isKnown { readings.append(Reading(of: notifier, at: Graph.shared.now)) }
    let reading = readings.last!
    let version = Evaluation.resolveAndUnlock(self, in: .newest, on: thread) {
      reading.stamp = $0.stamp
    }
    reading.track()
    return version
  }
}
