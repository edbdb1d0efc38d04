/// The condition of `Command(enabledWhen:)`, which can be read only on the main actor.
@usableFromInline
final class ObservedCondition: Sendable {
  private let read: @MainActor () -> Bool
  private let state: CommandState
  private let following: Subscription
  /// Executions that are on their way to the main actor.
  private let waitingRuns = Locked<[ObjectIdentifier: Run]>([:])
  @MainActor private var isFollowing = false

  /// Reads nothing yet: `read` may reach the `lazy var` that is being initialised.
  init(_ read: @escaping @MainActor () -> Bool, of state: CommandState, until end: Subscription) {
    (self.read, self.state, following) = (read, state, end)
    runOnMainLater { [weak self] in self?.startFollowing() }
  }

  /// Has effect only on the main actor, and only once.
  func startFollowing() {
    guard CurrentThread.isOnMainQueue else { return }
    MainActor.assumeIsolated {
      guard !exchange(&isFollowing, with: true) else { return }
      Signal.observing(read).start(Sink(following, onNext: state.setCondition, onEnd: { _ in }))
    }
  }

  /// Brings the state up to date on the main actor, and there calls `begin`.
  @usableFromInline func readAgain(for run: Run, then begin: @escaping @Sendable () -> Void) {
    let id = ObjectIdentifier(run)
    waitingRuns.withLock { $0[id] = run }
    runOnMain { [self] in
      state.setCondition(read())
      begin()
      withExtendedLifetime(waitingRuns.withLock { $0.removeValue(forKey: id) }) {}
    }
  }

  func cancelWaitingRuns() {
    for run in waitingRuns.withLock({ exchange(&$0, with: [:]) }).values { state.cancel(run) }
  }
}
