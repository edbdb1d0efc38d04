extension Command {
  /// Makes a command whose work is an async closure, which gives one output or throws.
  ///
  /// - Parameters:
  ///   - enabledIf: The condition. It counts as true until it sends a value, and its last value
  ///     stays when it completes. It may depend on the command's own state.
  ///   - allowsConcurrentExecution: Whether an execution may start while another runs.
  ///   - work: Runs in a task of its own for each execution, on the actor where it was written.
  public convenience init(
    enabledIf: some SignalSource<Bool, Never> = Signal<Bool, Never>.just(true),
    allowsConcurrentExecution: Bool = false,
    @_inheritActorContext _ work:
      @escaping @isolated(any) @Sendable (Input) async throws(Failure) -> Output
  ) {
    self.init(
      enabledIf: enabledIf.signal, allowsConcurrentExecution: allowsConcurrentExecution,
      start: Self.starting(work, on: work.isolation))
  }

  /// Makes a command whose work is a signal, which may give any number of outputs.
  ///
  /// - Parameters:
  ///   - enabledIf: The condition. It counts as true until it sends a value, and its last value
  ///     stays when it completes. It may depend on the command's own state.
  ///   - allowsConcurrentExecution: Whether an execution may start while another runs.
  ///   - isolation: The actor for a method that is passed by name. Leave it to the default.
  ///   - signal: Makes the work of one execution. It is called, and its result is subscribed to,
  ///     on the actor where it was written. That is inside `execute` if it has no actor, or if
  ///     both are on the main actor.
  @inlinable public convenience init(
    enabledIf: some SignalSource<Bool, Never> = Signal<Bool, Never>.just(true),
    allowsConcurrentExecution: Bool = false, isolation: isolated (any Actor)? = #isolation,
    @_inheritActorContext signal:
      @escaping @isolated(any) @Sendable (Input) -> Signal<Output, Failure>
  ) {
    // Safe: `starting` calls it on its actor.
    let start = Self.starting(Unisolated.transform(signal), on: signal.isolation ?? isolation)
    self.init(
      enabledIf: enabledIf.signal, allowsConcurrentExecution: allowsConcurrentExecution,
      start: start)
  }

  /// Makes a command that is enabled by the observable state that `condition` reads.
  ///
  /// ``isEnabled`` follows that state as `Signal.observing` does, a turn after it changes.
  /// ``execute(_:)`` reads the condition again, so it never acts on a stale answer; called off the
  /// main actor, it moves there first. The condition is not read in this initialiser, so it may
  /// refer to the `lazy var` that holds the command.
  @MainActor public convenience init(
    enabledWhen condition: @escaping @MainActor () -> Bool, allowsConcurrentExecution: Bool = false,
    _ work: @escaping @MainActor (Input) async throws(Failure) -> Output
  ) {
    self.init(
      enabledWhen: condition, allowsConcurrentExecution: allowsConcurrentExecution,
      start: Self.starting(work, on: MainActor.shared))
  }

  /// Catches a closure that returns a signal whose types are not the command's.
  ///
  /// Without this it would compile as an async closure, and nobody would subscribe to the signal.
  /// Here each value counts as an output, and an error that is no `Failure` as completion.
  @_disfavoredOverload
  @available(*, deprecated, message: "match Output and Failure to the signal's")
  public convenience init<S: SignalSource>(
    @_inheritActorContext mismatched: @escaping @isolated(any) @Sendable (Input) -> S
  ) where Output == Void {
    // Safe: `starting` calls it on its actor.
    let make = Unisolated.transform(mismatched)
    let start = Self.starting(
      { input in
        Signal(source: { [source = make(input).signal] sink in
          source.start(
            Sink(
              sink.subscription, onNext: { _ in sink.send(()) },
              onEnd: { sink.finish($0.flatMap { $0 as? Failure }) }))
        })
      }, on: mismatched.isolation)
    self.init(enabledIf: .never, allowsConcurrentExecution: false, start: start)
  }

  private static func starting(
    _ work: @escaping @Sendable (Input) async throws(Failure) -> Output, on actor: (any Actor)?
  ) -> Start {
    // The ending is published on the work's actor, so that the main actor sees it in one turn.
    @Sendable func perform(
      _ input: Input, _ execution: Execution<Output, Failure>,
      _ outlets: CommandOutlets<Output, Failure>, on actor: isolated (any Actor)?
    ) async {
      guard !execution.work.isClosed else { return }
      do { execution.finish(with: try await work(input), outlets) } catch {
        if !execution.work.isClosed { execution.finish(error, outlets) }
      }
    }
    return { input, execution, outlets in
      let task = spawn { await perform(input, execution, outlets, on: actor) }
      execution.work.onClose { task.cancel() }
    }
  }

  @inlinable static func starting(
    _ make: @escaping @Sendable (Input) -> Signal<Output, Failure>, on actor: (any Actor)?
  ) -> Start {
    guard let actor else { return { make($0).start($1.sink($2)) } }
    // One queue for the command, so that executions start in the order they were claimed.
    let onActor = Sink<(Input, Sink<Output, Failure>), Never>(Subscription()) { input, sink in
      if !sink.isClosed { make(input).start(sink) }
    } onEnd: { _ in
    }
    let queue = onActor.hopping(to: actor).serialized(by: Gate())
    return { queue.send(($0, $1.sink($2))) }
  }
}
