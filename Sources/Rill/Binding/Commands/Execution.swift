/// What a command shares with its executions, which go on if it is freed.
@usableFromInline
final class CommandOutlets<Output: Sendable, Failure: Error>: Sendable {
  @usableFromInline let state: CommandState
  @usableFromInline let executions = Subject<Signal<Output, Never>, Never>()
  @usableFromInline let outputs = Subject<Output, Never>()
  @usableFromInline let errors = Subject<Failure, Never>()

  @inlinable init(_ state: CommandState) { self.state = state }
}

/// One execution of a command.
///
/// The state holds it while it runs, and the work's sink holds it and the outlets. It holds
/// neither, so work that nothing can end any more is freed with its command.
@usableFromInline
final class Execution<Output: Sendable, Failure: Error>: Run, @unchecked Sendable {
  // Safe: it adds only constants.
  @usableFromInline let result = Broadcaster<Output, CommandError<Failure>>(capacity: .max)

  @inlinable override init() {}

  @inlinable deinit {
    if isRunning { result.abandon() }
  }

  /// The outputs, with a failure turned into completion.
  @inlinable var outputs: Signal<Output, Never> {
    Signal(source: { [result = result.signal] sink in
      result.start(Sink(sink.subscription, onNext: sink.onNext, onEnd: { _ in sink.finish() }))
    })
  }

  @inlinable func sink(_ outlets: CommandOutlets<Output, Failure>) -> Sink<Output, Failure> {
    .handlers(work, onNext: { self.send($0, outlets) }, onEnd: { self.finish($0, outlets) })
  }

  @inlinable func send(_ output: Output, _ outlets: CommandOutlets<Output, Failure>) {
    result.commit(output)
    outlets.outputs.send(output)
  }

  @inlinable func finish(_ failure: Failure?, _ outlets: CommandOutlets<Output, Failure>) {
    guard let change = outlets.state.end(self) else { return }
    outlets.state.publish(change)
    guard let failure else { return result.finish(nil) }
    outlets.errors.send(failure)
    result.finish(.failed(failure))
  }

  /// Ends with the one output of an async closure.
  ///
  /// The command is free before the output is out, so that whoever awaited it can execute again.
  /// Subscribers hear of that after the output, as they do when the work is a signal.
  @inlinable func finish(with output: Output, _ outlets: CommandOutlets<Output, Failure>) {
    guard !work.isClosed, let change = outlets.state.end(self) else { return }
    send(output, outlets)
    outlets.state.publish(change)
    result.finish(nil)
  }

  @usableFromInline override func didCancel() { result.finish(nil) }
}
