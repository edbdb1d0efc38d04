import Synchronization

/// Runs a command's executions, and tells of them. They go on if the command is freed.
///
/// It is not generic, so that an execution looks up no types (workload `command`).
class Executor: @unchecked Sendable {  // Safe: it has only constants and an atomic.
  final let state: CommandState
  /// Starts those that have waited, so that the stack stays flat however many end at once.
  private final let successions = Gate()
  /// Whether anybody has asked for the signal of executions. Until then, none needs announcing.
  fileprivate final let isWatched = Atomic<Bool>(false)

  fileprivate init(_ state: CommandState) { self.state = state }

  // MARK: What needs the command's types

  fileprivate func announce(_ outputs: RawSignal) {}

  fileprivate func send(_ output: borrowing OpaqueValue, of execution: Execution) {}

  /// Publishes an error of the work, and returns the error that its result ends with.
  fileprivate func publish(_ error: any Error) -> any Error { error }

  fileprivate func refuse(_ execution: Execution) {}

  // MARK: Beginning and ending

  final func begin(_ execution: Execution) {
    if execution.work.hasEnded { return execution.result.finish(nil) }
    guard var decision = state.begin(execution) else { return refuse(execution) }
    state.publish(&decision)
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
  /// The command is free before the output is out, so that whoever awaited it can execute again.
  /// Subscribers hear of that after the output, as they do when the work is a signal.
  final func finish<Output>(
    _ execution: Execution, with result: Result<Output, some Error>, on actor: (any Actor)?
  ) {
    guard !execution.work.hasEnded else { return }
    assume(actor) {
      switch result {
      case .success(let output):
        finish(execution, nil) { OpaqueValue.lend(output, to: self) { $1.send($0, of: execution) } }
      case .failure(let error): finish(execution, error)
      }
    }
  }

  fileprivate final func finish(
    _ execution: Execution, _ error: (any Error)?, after last: () -> Void = {}
  ) {
    guard var decision = state.end(execution) else { return }
    last()
    state.publish(&decision)
    execution.result.finish(error.map(publish))
    guard let next = decision.next else { return }
    // A handler may have cancelled it just now, and one that never had its turn is not announced.
    successions.run { if !next.work.hasEnded { self.start(next) } }
  }

  private final func start(_ execution: Execution) {
    if isWatched.load(ordering: .relaxed) {
      announce(RawSignal(execution.result).lifted(.passOn) { stage, _ in stage.next.finish(nil) })
    }
    let start = execution.start.take()
    // It may have been cancelled by a subscriber just now, or while it was being claimed.
    if execution.work.hasEnded { cancel(execution) } else { start?(self, execution) }
  }
}

/// An executor with its command's types. Its executions' results must come from `makeResult`.
final class TypedExecutor<Output: Sendable, Failure: Error>: Executor, @unchecked Sendable {
  // Safe: it adds only constants.
  private let announcements = Subject<Signal<Output, Never>, Never>()
  let outputs = Subject<Output, Never>()
  let errors = Subject<Failure, Never>()
  private let resultType = Replayer<Output>.self

  override init(_ state: CommandState) { super.init(state) }

  var executions: Signal<Signal<Output, Never>, Never> {
    isWatched.store(true, ordering: .relaxed)
    return announcements.signal
  }

  func makeResult() -> Broadcaster { resultType.init(capacity: .max) }

  override fileprivate func announce(_ outputs: RawSignal) {
    // Safe: a `Signal` is its `RawSignal`, and nothing else.
    announcements.broadcaster.send(typed: outputs)
  }

  override fileprivate func send(_ output: borrowing OpaqueValue, of execution: Execution) {
    // Safe: `makeResult` has made it.
    unsafeDowncast(execution.result, to: resultType).commit(output.copy(as: Output.self))
    outputs.broadcaster.send(output)
  }

  override fileprivate func publish(_ error: any Error) -> any Error {
    let failure = Sink<Output, Failure>.failure(error)!
    errors.send(failure)
    return CommandError.failed(failure)
  }

  override fileprivate func refuse(_ execution: Execution) {
    execution.result.finish(CommandError<Failure>.disabled)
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
        assume(work.actor) { work.executor.send(output, of: work.execution) }
      }
    })
    super.init(execution.work, step: step) { stage, error in
      stage.subscription.conclude {
        stage.as(WorkStage.self) { work in
          assume(work.actor) { work.executor.finish(work.execution, error) }
        }
      }
    }
  }
}

/// Handlers on the command's actor have an output before the state says that the work is over.
private func assume(_ actor: (any Actor)?, _ body: () -> Void) {
  if let actor { KnownActor.assume(actor, body) } else { body() }
}
