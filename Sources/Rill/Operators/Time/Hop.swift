extension SignalSource {
  /// Passes every event on from `scheduler`, in order.
  ///
  /// ```text
  /// source        -a-b-|   on any thread
  /// deliver(on:)  -a-b-|   on the scheduler
  /// ```
  ///
  /// An error or completion waits behind the values that are queued. When many are, the source is
  /// asked to pause. Handlers need no hop to reach their actor: subscribing does that.
  @inlinable public func deliver(on scheduler: some Scheduler) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] in source.start($0.hopping(to: scheduler)) })
  }

  /// Starts the source on `scheduler`, and lets it go on there after each pause.
  ///
  /// ```text
  /// source          -a-b-|
  /// subscribe(on:)  -a-b-|   started on the scheduler
  /// ```
  ///
  /// Events, an error and completion included, are passed on from wherever the source sends them.
  @inlinable public func subscribe(on scheduler: some Scheduler) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] sink in
      let input = sink.subscription.makeChild(resumingOn: scheduler)
      input.schedule(on: scheduler) { source.start(sink.under(input, onEnd: sink.onEnd)) }
    })
  }
}

extension Subscription {
  @usableFromInline func makeChild(resumingOn scheduler: any Scheduler) -> Subscription {
    makeChild(valve: SchedulingValve(scheduler, for: self)).subscription
  }
}

/// A valve that never closes, and only says where the sources above it go on after a pause.
private final class SchedulingValve: Valve, @unchecked Sendable {  // Safe: only `init` writes.
  private let scheduler: any Scheduler
  private weak var subscription: Subscription?

  init(_ scheduler: any Scheduler, for subscription: Subscription) {
    self.scheduler = scheduler
    self.subscription = subscription
    super.init(downstream: subscription.valve)
  }

  override func resume(_ source: @escaping () -> Void) {
    // A shared source outlives this subscriber, so it goes on even if that leaves before its turn.
    guard let turn = subscription?.makeChild(valve: nil) else { return source() }
    turn.subscription.onClose(source)
    turn.subscription.runOnce(on: scheduler, after: nil, turn.dispose)
  }
}
