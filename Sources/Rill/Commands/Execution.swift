/// One execution of a command.
///
/// The state holds it while it runs or waits, and the work's sink holds it and the executor. It
/// holds neither, so work that nothing can end any more is freed with its command.
final class Execution: ListNode, @unchecked Sendable {
  enum Phase {
    case outside, waiting, running
  }

  /// The subscription to the work.
  let work = Subscription()
  /// Replays the outputs, and ends with a `CommandError`.
  let result: Broadcaster
  /// That of whoever executed, if the work may start on another's thread.
  let taskContext: TaskContext?
  /// Safe: the state's lock guards it.
  var phase = Phase.outside
  /// Starts the work, and is given the executor. Safe: only the one that starts it takes it.
  var start: ((AnyObject, Execution) -> Void)?

  init(result: Broadcaster, taskContext: TaskContext?) {
    (self.result, self.taskContext) = (result, taskContext)
  }

  deinit { if phase != .outside { result.abandon() } }

  func withTaskContext(_ body: () -> Void) {
    if let taskContext { taskContext.use(body) } else { body() }
  }
}

/// Runs a command's executions, and tells of them. They go on if the command is freed.
final class Executor<Output: Sendable, Failure: Error>: Sendable {
  let state: CommandState
  let executions = Subject<Signal<Output, Never>, Never>()
  let outputs = Subject<Output, Never>()
  let errors = Subject<Failure, Never>()
  /// Starts those that have waited, so that the stack stays flat however many end at once.
  private let successions = Gate()

  init(_ state: CommandState) { self.state = state }

  func begin(_ execution: Execution) {
    if execution.work.hasEnded { return execution.result.finish(nil) }
    guard let decision = state.begin(execution) else {
      return execution.result.finish(CommandError<Failure>.disabled)
    }
    state.publish(decision)
    for old in decision.replaced {
      old.work.dispose()
      old.result.finish(nil)
    }
    if decision.next != nil {
      start(execution)
    } else if execution.work.hasEnded {
      cancel(execution)
    }
  }

  /// Stops the work of `execution`, and ends it if it is running or waiting.
  func cancel(_ execution: Execution) {
    execution.work.dispose()
    finish(execution, nil)
  }

  /// Where the work of `execution` sends its events. `actor` is the one that they come on.
  func sink(for execution: Execution, on actor: (any Actor)?) -> Sink<Output, Failure> {
    .handlers(execution.work) { [self, weak actor] output in
      Self.assume(actor) { send(output, of: execution) }
    } onEnd: { [self, weak actor] failure in
      Self.assume(actor) { finish(execution, failure) }
    }
  }

  /// Ends with the result of an async closure, on its actor.
  ///
  /// The command is free before the output is out, so that whoever awaited it can execute again.
  /// Subscribers hear of that after the output, as they do when the work is a signal.
  func finish(_ execution: Execution, with result: Result<Output, Failure>, on actor: (any Actor)?)
  {
    guard !execution.work.hasEnded else { return }
    Self.assume(actor) {
      switch result {
      case .success(let output): finish(execution, nil) { send(output, of: execution) }
      case .failure(let error): finish(execution, error)
      }
    }
  }

  /// Handlers on the command's actor have an output before the state says that the work is over.
  private static func assume(_ actor: (any Actor)?, _ body: () -> Void) {
    if let actor { KnownActor.assume(actor, body) } else { body() }
  }

  private func send(_ output: Output, of execution: Execution) {
    // Safe: the command has made it so.
    unsafeDowncast(execution.result, to: Replayer<Output>.self).commit(output)
    outputs.send(output)
  }

  private func finish(_ execution: Execution, _ failure: Failure?, after last: () -> Void = {}) {
    guard let decision = state.end(execution) else { return }
    last()
    state.publish(decision)
    if let failure { errors.send(failure) }
    execution.result.finish(failure.map(CommandError.failed))
    guard let next = decision.next else { return }
    // A handler may have cancelled it just now, and one that never had its turn is not announced.
    successions.run { if !next.work.hasEnded { self.start(next) } }
  }

  private func start(_ execution: Execution) {
    let result = Signal<Output, CommandError<Failure>>(raw: RawSignal(execution.result))
    executions.send(result.liftEnding { _, sink in sink.finish() })
    let start = execution.start.take()
    // It may have been cancelled by a subscriber just now, or while it was being claimed.
    if execution.work.hasEnded { cancel(execution) } else { start?(self, execution) }
  }
}
