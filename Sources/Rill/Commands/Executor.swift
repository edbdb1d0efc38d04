import Synchronization

/// Runs a command's executions, and tells of them. They go on if the command is freed.
///
/// It is not generic, so that an execution looks up no types (workload `command`).
class Executor: @unchecked Sendable {  // Safe: it has only constants and an atomic.
  final let state: CommandState
  /// Starts those that have waited, so that the stack stays flat however many end at once.
  private final let successions = Gate()
  /// Counts the tasks of all its executions.
  private final let tasks = RunningTasks()
  fileprivate final let scope: Scope
  fileprivate final let order = EventOrder()
  /// Whether anybody has asked for the signal of executions. Until then, none needs announcing.
  fileprivate final let isWatched = Atomic<Bool>(false)

  fileprivate init(_ state: CommandState) {
    (self.state, scope) = (state, Scope(tasks: tasks, isAwaited: false))
  }

  // MARK: What needs the command's types

  fileprivate func announce(_ outputs: RawSignal) {}

  fileprivate func send(_ output: borrowing OpaqueValue, of execution: Execution) {}

  /// `send`, in its turn among the events of all executions.
  fileprivate func sendInOrder(_ output: borrowing OpaqueValue, of execution: Execution) {}

  /// Publishes an error of the work, and returns the error that its result ends with.
  fileprivate func publish(_ error: any Error) -> any Error { error }

  fileprivate func refuse(_ execution: Execution) {}

  // MARK: Beginning and ending

  final func begin(_ execution: Execution) {
    if execution.work.hasEnded { return execution.outcome.finish(nil) }
    act(on: state.begin(execution, isRetry: false, for: self), for: execution)
  }

  final func beginUndecided() {
    while let execution = state.firstUndecided {
      let decision = state.begin(execution, isRetry: true, for: self)
      if decision?.isPutOff == true { return }
      act(on: decision, for: execution)
    }
  }

  private final func act(on decision: CommandState.Decision?, for execution: Execution) {
    guard let decision else { return refuse(execution) }
    for old in decision.replaced { old.stop() }
    if !decision.isAdmitted {
      if execution.work.isDisposed { cancel(execution) }
    } else if decision.mayOverlap || tasks.isIdle {
      start(execution)
    } else {
      execution.keepTaskContext()
      startAfterEarlierWork(execution)
    }
  }

  /// Stops the work of `execution`, and ends it if it is running or waiting.
  final func cancel(_ execution: Execution) {
    execution.work.dispose()
    finish(execution, nil)
  }

  /// Where the work of `execution` sends its events. `actor` is the one that they come on.
  final func stage(for execution: Execution, on actor: (any Actor)?) -> Stage {
    WorkStage(of: execution, in: self, on: actor)
  }

  /// Ends with the result of an async closure, on its actor.
  ///
  /// The output is part of the ending, so whoever awaited it can execute again.
  final func finish<Output>(
    _ execution: Execution, with result: Result<Output, some Error>, on actor: (any Actor)?
  ) {
    func end() {
      guard !execution.work.hasEnded else { return }
      assume(actor) {
        switch result {
        case .success(let output):
          finish(execution, nil) {
            OpaqueValue.lend(output, to: self) { $1.send($0, of: execution) }
          }
        case .failure(let error): finish(execution, error)
        }
      }
    }
    order.tell(end) { end }
  }

  /// An ending that nobody can hear needs no batch (workload `command`).
  fileprivate final func finish(_ execution: Execution, _ error: (any Error)?) {
    guard error == nil && !execution.outcome.hasBeenJoined && !Batch.isOpen else {
      return finish(execution, error) {}
    }
    let next = state.end(execution) { execution.outcome.finish(nil) }
    if let next { startAfterEarlierWork(next) }
  }

  /// What the handlers of the ending write is one edit with the change of state.
  private final func finish(_ execution: Execution, _ error: (any Error)?, after last: () -> Void) {
    let next = withBatchedUpdates {
      state.end(execution) {
        state.holdReaders()
        last()
        execution.outcome.finish(error.map(publish))
      }
    }
    if let next { startAfterEarlierWork(next) }
  }

  /// Work that has been cancelled keeps its place until it has returned.
  private final func startAfterEarlierWork(_ next: Execution) {
    tasks.whenAllHaveReturned { [self] in
      // One that was cancelled meanwhile, and so never had its turn, is not announced.
      successions.run { if !next.work.hasEnded { self.start(next) } }
    }
  }

  private final func start(_ execution: Execution) {
    if isWatched.load(ordering: .relaxed) {
      announce(
        execution.outcome.makeReplay().lifted(.passOn) { stage, _ in stage.next.finish(nil) })
    }
    let start = execution.start.take()
    // It may have been cancelled by a subscriber just now, or while it was being claimed.
    if execution.work.hasEnded { cancel(execution) } else { start?(self, execution) }
  }
}

/// An executor with its command's types. Its executions must come from `makeExecution`.
final class TypedExecutor<Output: Sendable, Failure: Error>: Executor, @unchecked Sendable {
  // Safe: it adds only constants.
  private let announcements = Subject<Signal<Output, Never>, Never>()
  let outputs = Subject<Output, Never>()
  let errors = Subject<Failure, Never>()
  private let outcomeType = TypedOutcome<Output>.self

  override init(_ state: CommandState) { super.init(state) }

  var executions: Signal<Signal<Output, Never>, Never> {
    isWatched.store(true, ordering: .relaxed)
    return announcements.signal
  }

  func makeExecution() -> Execution { Execution(outcome: outcomeType.init(), scope: scope) }

  override fileprivate func announce(_ outputs: RawSignal) {
    // Safe: a `Signal` is its `RawSignal`, and nothing else.
    announcements.broadcaster.send(typed: outputs)
  }

  override fileprivate func sendInOrder(_ output: borrowing OpaqueValue, of execution: Execution) {
    order.tell {
      send(output, of: execution)
    } later: {
      let copy = output.copy(as: Output.self)
      return { OpaqueValue.lend(copy, to: self) { $1.send($0, of: execution) } }
    }
  }

  /// The turn among all outputs is taken first, since a handler of the result may restart the command.
  override fileprivate func send(_ output: borrowing OpaqueValue, of execution: Execution) {
    // Safe: this holds the subject.
    borrow(outputs.broadcaster) { send(output, of: execution, to: $0) }
  }

  @inline(__always)
  private func send(_ output: borrowing OpaqueValue, of execution: Execution, to all: Broadcaster) {
    func later() -> () -> Void {
      let copy = output.copy(as: Output.self)
      return { all.deliver(typed: copy) }
    }
    let turn =
      all.gate.tryEnter() ? .now : all.gate.commit({ !execution.work.isDisposed }, later: later)
    let isWanted = !execution.work.isDisposed
    if isWanted { execution.outcome.commit(output) }
    all.gate.take(turn) { if isWanted { all.deliver(output) } }
  }

  override fileprivate func publish(_ error: any Error) -> any Error {
    let failure = Sink<Output, Failure>.failure(error)!
    errors.send(failure)
    return CommandError.failed(failure)
  }

  override fileprivate func refuse(_ execution: Execution) {
    execution.outcome.finish(CommandError<Failure>.disabled)
  }
}

/// The last stage of an execution's work.
private final class WorkStage: Stage {
  private let executor: Executor
  private let execution: Execution
  private weak var actor: (any Actor)?

  init(of execution: Execution, in executor: Executor, on actor: (any Actor)?) {
    (self.executor, self.execution, self.actor) = (executor, execution, actor)
    let step = Step(opaque: { output, stage in
      stage.as(WorkStage.self) { work in
        guard !work.hasEnded else { return }
        assume(work.actor) { work.executor.sendInOrder(output, of: work.execution) }
      }
    })
    super.init(execution.work, step: step) { stage, error in
      guard stage.subscription.end() else { return }
      stage.as(WorkStage.self) { work in
        work.execution.finishSubscribing()
        work.executor.order.tell {
          work.end(error)
        } later: {
          { work.end(error) }
        }
      }
    }
  }

  private func end(_ error: (any Error)?) {
    if !subscription.isDisposed { assume(actor) { executor.finish(execution, error) } }
    subscription.dispose()
  }
}

/// Handlers on the command's actor have an output before the state says that the work is over.
private func assume(_ actor: (any Actor)?, _ body: () -> Void) {
  if let actor { KnownActor.assume(actor, body) } else { body() }
}
