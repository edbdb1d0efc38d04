import Rill

/// A control that starts to spin when it is pulled, and spins until it is told to stop.
@MainActor protocol Refreshing: LifetimeOwner {
  var isRefreshing: Bool { get }
  func beginRefreshing()
  func endRefreshing()
}

extension Refreshing where Self: Sendable {
  /// Executes `command` at each pull, and spins for as long as that executes.
  func refresh<Output, Failure>(
    with command: Command<Void, Output, Failure>, pulls: Signal<Void, Never>,
    _ fileID: StaticString, _ line: UInt
  ) -> any Disposable {
    // A pull that the command refuses changes no state, but has started the spinning.
    pulls.doOnMain { command.execute() }
      .merge(with: command.isExecuting.map { _ in () })
      .take(during: lifetime)
      .subscribe(
        onNext: { [weak self] in self?.setRefreshing(command.isExecuting.value) }, fileID: fileID,
        line: line)
  }

  private func setRefreshing(_ isWanted: Bool) {
    guard isWanted != isRefreshing else { return }
    if isWanted { beginRefreshing() } else { endRefreshing() }
  }
}
