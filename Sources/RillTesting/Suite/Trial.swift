import Rill

/// One run of an operator, with a source and a scheduler of its own.
final class Trial<Input: Sendable, Failure: Error, Output: Sendable, OutputFailure: Error> {
  typealias Apply = (Signal<Input, Failure>, OperatorContext) -> Signal<Output, OutputFailure>
  typealias Observer = Witness<Output, OutputFailure>

  /// How many seconds an operator gets to subscribe to its source, and to finish.
  private static var patience: Int { 100 }

  let probe = Probe<Input, Failure>()
  private let scheduler = TestScheduler()
  private let timeUse = Locked(false)
  private let site: CallSite
  private var signal: Signal<Output, OutputFailure>?
  private var witnesses: [Observer] = []
  private var problems: [String] = []
  private weak var context: OperatorContext?
  private weak var sourceCanary: Canary?
  private weak var handlerCanary: Canary?

  init(_ apply: Apply, at site: CallSite) {
    self.site = site
    let (context, canary) = (OperatorContext(scheduler, usesTime: timeUse), Canary())
    signal = apply(probe.signal(capturing: canary), context)
    (self.context, sourceCanary) = (context, canary)
  }

  /// If so, its output may rightly change when the inputs come at other times.
  var usesTime: Bool { timeUse.withLock { $0 } }

  func subscribe(onValue: @escaping @Sendable (Observer) -> Void = { _ in }) -> Observer {
    let (witness, canary) = (Observer(), Canary())
    if let signal { witness.subscribe(to: signal, capturing: canary, onValue: onValue) }
    witnesses.append(witness)
    handlerCanary = canary
    return witness
  }

  /// Gives an operator that subscribes late the time to do so.
  func start() {
    advance(seconds: 0)
    for _ in 0..<Self.patience where !probe.hasSubscribers && !isOver { advance(seconds: 1) }
  }

  func send(_ inputs: some Sequence<Input>) { for input in inputs { send(.next(input)) } }

  /// Sends `event` a second from now, and runs what is then due.
  func send(_ event: Event<Input, Failure>) {
    advance(seconds: 1)
    probe.send(event)
    advance(seconds: 0)
    noteUnreleasedSource()
  }

  func settle() { advance(seconds: Self.patience) }

  func advance(seconds: Int) {
    scheduler.advance(
      by: .seconds(seconds), fileID: site.fileID, filePath: site.filePath, line: site.line)
  }

  func note(_ problem: String) { if !problems.contains(problem) { problems.append(problem) } }

  func noteUnreleasedSource() {
    if isOver && probe.hasSubscribers { note("the source is still subscribed to after the end") }
  }

  func noteLeftoverWork() {
    if isOver && scheduler.timeline.agenda.count > 0 {
      note("work is still scheduled after the end")
    }
  }

  /// Lets go of the source's subscribers, the disposables, and any timer that could still send.
  func abandon() {
    probe.abandon()
    for witness in witnesses { witness.dropSubscription() }
    settle()
    scheduler.timeline.agenda.cancelAll()
  }

  func noteLeaks(after cause: String) {
    signal = nil
    let kept = [
      (context as AnyObject?, "the operator's closure"), (sourceCanary, "the source"),
      (handlerCanary, "the subscriber's handler"),
    ].filter { $0.0 != nil }.map(\.1)
    if !kept.isEmpty { note("not freed after \(cause): \(kept.joined(separator: ", "))") }
  }

  /// Ends the run, and returns all that went wrong in it.
  func finish() -> [String] {
    noteUnreleasedSource()
    for breach in witnesses.compactMap(\.breaches.first) { note(breach) }
    for witness in witnesses { witness.leave() }
    probe.abandon()
    advance(seconds: 0)
    scheduler.timeline.agenda.cancelAll()
    return problems
  }

  private var isOver: Bool { witnesses.allSatisfy(\.isOver) }
}
