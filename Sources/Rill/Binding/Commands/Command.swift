/// Work that a user can trigger, with the state that a button and a spinner need.
///
/// ```swift
/// let save = Command(enabledIf: isValid) { (draft: Draft) in try await store.save(draft) }
/// save.errors.subscribe { print($0) }
/// save.execute(draft)
/// ```
///
/// A command is safe from any thread, and its state changes synchronously. Its signals never end.
/// When it is freed it stops following its condition; executions that are running go on.
public final class Command<Input: Sendable, Output: Sendable, Failure: Error>: Sendable {
  /// Starts the work of an execution that has been claimed.
  @usableFromInline typealias Start =
    @Sendable (Input, Execution<Output, Failure>, CommandOutlets<Output, Failure>) -> Void

  @usableFromInline let outlets: CommandOutlets<Output, Failure>
  @usableFromInline let start: Start
  @usableFromInline let observedCondition: ObservedCondition?
  private let following = Subscription()
  private let enabled: Property<Bool>

  /// Whether any execution is running.
  ///
  /// It is true before the work starts, and false again before the work's error is published.
  public let isExecuting: Property<Bool>

  @usableFromInline init(
    enabledIf: Signal<Bool, Never>, allowsConcurrentExecution: Bool, start: @escaping Start
  ) {
    let state = CommandState(condition: true, allowsConcurrentExecution: allowsConcurrentExecution)
    (outlets, self.start, observedCondition) = (CommandOutlets(state), start, nil)
    (enabled, isExecuting) = (Property(state.isEnabled), Property(state.isExecuting))
    enabledIf.start(.handlers(following, onNext: state.setCondition, onEnd: { _ in }))
  }

  @MainActor init(
    enabledWhen condition: @escaping @MainActor () -> Bool, allowsConcurrentExecution: Bool,
    start: @escaping Start
  ) {
    let state = CommandState(condition: false, allowsConcurrentExecution: allowsConcurrentExecution)
    (outlets, self.start) = (CommandOutlets(state), start)
    (enabled, isExecuting) = (Property(state.isEnabled), Property(state.isExecuting))
    observedCondition = ObservedCondition(condition, of: state, until: following)
  }

  deinit { following.dispose() }

  /// Whether an execution may start while another runs. Turning it off stops none.
  public var allowsConcurrentExecution: Bool {
    get { outlets.state.allowsConcurrentExecution }
    set { outlets.state.allowsConcurrentExecution = newValue }
  }

  /// Whether ``execute(_:)`` would start the work: the condition holds, and nothing is running or
  /// concurrent execution is allowed. It sends only changes.
  public var isEnabled: Property<Bool> {
    observedCondition?.startFollowing()
    return enabled
  }

  /// For each execution, before its work starts, a signal that replays its outputs. That signal
  /// completes when the execution ends, even by failing: see ``errors``.
  @inlinable public var executions: Signal<Signal<Output, Never>, Never> {
    outlets.executions.signal
  }

  /// The outputs of all executions, as they come.
  @inlinable public var outputs: Signal<Output, Never> { outlets.outputs.signal }

  /// The error of each execution that fails. A handler may execute the command again.
  ///
  /// An attempt to execute a disabled command does not appear here, and nor does a cancellation.
  @inlinable public var errors: Signal<Failure, Never> { outlets.errors.signal }

  /// Starts the work now, if the command is enabled, whether or not anybody subscribes to the result.
  ///
  /// Checking and claiming are one atomic step, so of many threads that execute at once, one wins.
  ///
  /// - Returns: A signal that replays this execution's events, or fails with
  ///   ``CommandError/disabled``. Disposing a subscription to it does not cancel the work.
  @inlinable @discardableResult
  public func execute(_ input: Input) -> Signal<Output, CommandError<Failure>> {
    launch(input).result.signal
  }

  /// Executes the command, and waits until the execution has ended.
  ///
  /// Cancelling the task that waits cancels this execution.
  ///
  /// - Returns: The last output. Nil if there was none, as when it was cancelled first.
  @discardableResult
  public nonisolated(nonsending) func run(_ input: Input) async throws(CommandError<Failure>)
    -> Output?
  {
    guard !Task.isCancelled else { return nil }
    let execution = launch(input)
    let outcome: Result<Output?, CommandError<Failure>> = await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        let last = Confined<Output?>(nil)
        execution.result.signal.start(
          .handlers(Subscription()) { output in
            last.value = output
          } onEnd: { failure in
            continuation.resume(returning: failure.map { .failure($0) } ?? .success(last.value))
          })
      }
    } onCancel: {
      // Not here: the runtime holds a lock of the task's, and cancelling calls handlers.
      spawn { self.outlets.state.cancel(execution) }
    }
    return try outcome.get()
  }

  /// Stops every execution that is running: its task is cancelled, or its signal disposed.
  ///
  /// The command is at once no longer executing, even if a task takes time to notice. Each result
  /// completes, and nothing more of that work is published, neither an output nor an error.
  public func cancel() {
    observedCondition?.cancelWaitingRuns()
    outlets.state.cancelAll()
  }

  @inlinable func launch(_ input: Input) -> Execution<Output, Failure> {
    let execution = Execution<Output, Failure>()
    if let observedCondition {
      observedCondition.readAgain(for: execution) { self.begin(execution, input) }
    } else {
      begin(execution, input)
    }
    return execution
  }

  @inlinable func begin(_ execution: Execution<Output, Failure>, _ input: Input) {
    if execution.work.isClosed { return execution.didCancel() }
    guard let change = outlets.state.begin(execution) else {
      return execution.result.finish(.disabled)
    }
    outlets.state.publish(change)
    outlets.executions.send(execution.outputs)
    // It may have been cancelled by a subscriber just now, or while it was being claimed.
    if execution.work.isClosed { return outlets.state.cancel(execution) }
    start(input, execution, outlets)
  }
}

extension Command where Input == Void {
  /// Starts the work now, if the command is enabled. See ``execute(_:)``.
  @inlinable @discardableResult
  public func execute() -> Signal<Output, CommandError<Failure>> { execute(()) }

  /// Executes the command, and waits until the execution has ended. See ``run(_:)``.
  @discardableResult
  public nonisolated(nonsending) func run() async throws(CommandError<Failure>) -> Output? {
    try await run(())
  }
}
