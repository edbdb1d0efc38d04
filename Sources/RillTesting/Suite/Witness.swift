import Rill

/// A subscriber to an operator under test, which notes every breach of the grammar.
final class Witness<Value: Sendable, Failure: Error>: Sendable {
  private struct State {
    var events: [Event<Value, Failure>] = []
    var breaches: [String] = []
    var isHandling = false
    var hasLeft = false
    var subscription: (any Disposable)?
  }

  private let state = Locked(State())

  var events: [Event<Value, Failure>] { state.withLock { $0.events } }
  var breaches: [String] { state.withLock { $0.breaches } }
  var ending: Event<Value, Failure>? { events.first(where: \.isTerminal) }
  var isOver: Bool { ending != nil || state.withLock { $0.hasLeft } }

  func subscribe(
    to signal: Signal<Value, Failure>, capturing canary: Canary,
    onValue: @escaping @Sendable (Witness) -> Void
  ) {
    let subscription = signal.subscribeToEvents { [weak self] event in
      withExtendedLifetime(canary) { self?.handle(event, onValue) }
    }
    state.withLock { $0.subscription = subscription }
  }

  /// Disposes the subscription, and goes on holding it. Does nothing inside `subscribe`.
  func leave() {
    guard let subscription = state.withLock({ $0.subscription }) else { return }
    subscription.dispose()
    state.withLock { $0.hasLeft = true }
  }

  func dropSubscription() { withExtendedLifetime(state.withLock { $0.subscription.take() }) {} }

  private func handle(_ event: Event<Value, Failure>, _ onValue: (Witness) -> Void) {
    let (summary, hasEnded) = (event.summary, ending != nil)
    let isNested = state.withLock { state in
      if state.isHandling { state.breaches.append("\(summary) came while a handler was running") }
      if hasEnded { state.breaches.append("\(summary) came after the terminal event") }
      if state.hasLeft { state.breaches.append("\(summary) came after disposal") }
      state.events.append(event)
      return exchange(&state.isHandling, with: true)
    }
    if !event.isTerminal { onValue(self) }
    state.withLock { $0.isHandling = isNested }
  }
}
