/// Tells the operators below a source that Rill is holding it back, so that they do not take the
/// pause for the source's own doing.
///
/// It lasts while the source waits, and until it has run again.
final class Hold {
  /// The way from the source to one valve.
  struct Route {
    /// Whether the source would have sent its next value at once, and on this way.
    var isSynchronous: Bool
    /// Whether no queue on the way has values, so that the source is what the valve is waiting for.
    var isClear: () -> Bool = { true }
  }

  private static let ofThread = ThreadScoped<Hold>()

  /// Whether a queue is full, so that the wait may be long.
  let isForRoom: Bool
  private let lock = Lock()
  private var atResumption: [() -> Void]? = []
  private var atEnd: [() -> Void] = []
  private var reached: Set<ObjectIdentifier> = []

  init(isForRoom: Bool) { self.isForRoom = isForRoom }

  deinit {
    resume()
    for action in atEnd { action() }
  }

  /// Has every valve from `start` down notice it.
  func spread(from start: Valve, by route: Route) {
    StackGuard.checkInAnyBuild()
    var route = route
    for valve in start.chain {
      if valve is Fanout && !reach(valve) { return }
      valve.notice(self, by: route)
      guard valve.downstream != nil, let queue = valve as? QueueValve else { continue }
      route.isClear = { [before = route.isClear] in queue.depth == 0 && before() }
    }
  }

  /// Returns false if it has done so before.
  func reach(_ valve: Valve) -> Bool {
    lock.withLock { reached.insert(ObjectIdentifier(valve)).inserted }
  }

  func hasReached(_ valve: Valve) -> Bool {
    lock.withLock { reached.contains(ObjectIdentifier(valve)) }
  }

  /// The hold whose source this thread is going on with.
  static var continued: Hold? { ofThread.current }

  func continuing<Result>(_ source: () -> Result) -> Result {
    Self.ofThread.withValue(self, source)
  }

  /// Runs `action` just before the source goes on, or when it is certain that it never will.
  func onResumption(_ action: @escaping () -> Void) {
    if lock.withLock({ atResumption?.append(action) }) == nil { action() }
  }

  /// Runs `action` once the source has run again, or never will.
  func onEnd(_ action: @escaping () -> Void) { lock.withLock { atEnd.append(action) } }

  func resume() { for action in lock.withLock({ atResumption.take() }) ?? [] { action() } }
}

/// A valve that never closes, and tells an operator when a synchronous source above it has to wait.
final class HoldListener: Valve, @unchecked Sendable {  // Safe: it adds a constant.
  /// It is also told whether the source is all that the operator is waiting for.
  private let listener: (Hold, _ isClear: Bool) -> Void

  init(downstream: Valve?, _ listener: @escaping (Hold, Bool) -> Void) {
    self.listener = listener
    super.init(downstream: downstream)
  }

  override func notice(_ hold: Hold, by route: Hold.Route) {
    if route.isSynchronous { listener(hold, route.isClear()) }
  }
}
