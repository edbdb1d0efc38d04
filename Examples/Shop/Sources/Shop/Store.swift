import Rill

/// Work that a reducer asks for. It cancels an earlier effect with the same `id`.
nonisolated struct Effect<Action: Sendable> {
  let id: String
  let actions: Signal<Action, Never>
}

/// State that only a reducer changes, one action at a time, on the main actor.
@MainActor final class Store<State: Sendable, Action: Sendable> {
  let state: Property<State>

  private let actions = Subject<Action, Never>()
  private let lifetime = Lifetime()

  init(_ initial: State, reduce: @escaping @MainActor (inout State, Action) -> Effect<Action>?) {
    let current = MutableProperty(initial)
    state = current.readOnly
    actions.mapOnMain { action in current.modify { reduce(&$0, action) } }
      .compactMap { $0 }
      .groupBy(\.id)
      .flatMap { effects in effects.flatMapLatest(\.actions) }
      .forward(to: actions)
      .dispose(with: lifetime)
  }

  func send(_ action: Action) { actions.send(action) }
}
