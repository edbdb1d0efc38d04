/// A live part of a `concat`. It is subscribed to as soon as a synchronous part before it pauses, since
/// without the pause that part would have ended at once. Its values wait for its turn.
///
/// If the paused source goes on and ends, and that turn still has not come, the part before was not
/// synchronous after all. The values are dropped then, as they would have been missed.
final class Standby: Recipe, @unchecked Sendable {  // Safe: `lock` guards the variables.
  private let part: RawSignal
  private let valueType: Any.Type
  private let parent: Subscription
  private let valve: Valve?
  private let context: TaskContext
  /// The next live part. It is set before any is used.
  private(set) var following: Standby?

  private let lock = Lock()
  private var holds = 0
  private weak var latestHold: Hold?
  private var early: Holding?
  private var hasStarted = false

  private init(_ part: RawSignal, in runner: PlanRunner, under frame: Frame?, context: TaskContext)
  {
    (self.part, valueType, valve, self.context) = (part, runner.valueType, runner.valve, context)
    parent = runner.scope(of: frame)
    super.init(traits: .listens)
  }

  deinit {
    early?.dispose()
    FlatRelease.release(&following)
  }

  /// Spreads out the `concat`s among `parts`, and puts each live part that may follow a pause on
  /// standby. Returns the first of these.
  static func prepare(
    _ parts: inout [RawSignal], in runner: PlanRunner, under frame: Frame?,
    context: inout TaskContext?
  ) -> Standby? {
    var (unread, prepared) = (Array(parts.reversed()), [RawSignal]())
    var (first, previous, mayPause): (Standby?, Standby?, Bool) = (nil, nil, false)
    while let part = unread.popLast() {
      let isLive = part.traits.contains(.live)
      if !isLive, part.traits.contains(.listens), case .concat(let nested) = part.plan {
        unread += nested.reversed()
      } else if isLive && mayPause {
        context = context ?? .capture()
        let standby = Standby(part, in: runner, under: frame, context: context!)
        standby.following = frame?.standby
        exchange(&previous, with: standby)?.following = standby
        first = first ?? standby
        prepared.append(RawSignal(standby))
      } else {
        mayPause = mayPause || !part.isJust
        prepared.append(part)
      }
    }
    parts = prepared
    return first
  }

  /// A valve in front of `valve`, through which this hears of a source that pauses.
  func listener(above valve: Valve?) -> Valve {
    HoldListener(downstream: valve) { [weak self] in self?.listen(during: $0, mayBegin: $1) }
  }

  override func start(_ stage: __owned Stage) {
    let holding = lock.withLock {
      hasStarted = true
      return early.take()
    }
    if let holding { holding.release(to: stage) } else { part.start(stage) }
  }

  /// One that has ended, as a replay may have, passes the hold on to the next. A source that is behind
  /// a queue only keeps it listening, since that queue may be waiting for something slow.
  private func listen(during hold: Hold, mayBegin: Bool) {
    var next: Standby? = self
    while let standby = next, standby.subscribe(during: hold, mayBegin: mayBegin) {
      next = standby.following
    }
  }

  /// Returns true if the part has ended.
  private func subscribe(during hold: Hold, mayBegin: Bool) -> Bool {
    let (holding, isNew): (Holding?, Bool) = lock.withLock {
      (holds, latestHold) = (holds + 1, hold)
      let isNew = early == nil && mayBegin && !hasStarted
      if isNew { early = .make("concat", of: valueType, under: parent, behind: valve) }
      return (early, isNew)
    }
    hold.onEnd { [weak self] in self?.holdDidEnd() }
    guard let holding else { return false }
    if isNew {
      (holding.input.context, holding.input.asksForCause) = (context, true)
      part.start(holding.makeStage())
      guard !holding.input.hasEnded else { return true }
      holding.input.addCleanUp { [weak self] in self?.partDidEnd() }
    }
    return holding.input.hasEnded
  }

  private func partDidEnd() {
    guard let hold = lock.withLock({ early == nil ? nil : latestHold }) else { return }
    following?.listen(during: hold, mayBegin: true)
  }

  private func holdDidEnd() {
    lock.withLock {
      holds -= 1
      return holds == 0 ? early.take() : nil
    }?.dispose()
  }
}
