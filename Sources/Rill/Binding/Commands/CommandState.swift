/// An execution, as far as a command's state is concerned.
@usableFromInline
class Run: Link {
  /// The subscription to the work.
  @usableFromInline final let work = Subscription()
  /// Guarded by the state's lock.
  @usableFromInline @exclusivity(unchecked) final var isRunning = false

  @inlinable override init() {}

  /// Ends the result without an error.
  @usableFromInline func didCancel() {}
}

/// Decides whether a command may execute, and keeps `isEnabled` and `isExecuting` true to that.
///
/// Both are committed under the one lock, so they change in the order of the decisions. They are
/// published after it, so their subscribers may call back.
@usableFromInline
final class CommandState: @unchecked Sendable {  // Safe: `lock` guards the vars.
  /// What a decision changed. It has to be passed to `publish`.
  @usableFromInline
  struct Change {
    fileprivate var executing: Cell<Bool>.Commit?
    fileprivate var enabled: Cell<Bool>.Commit?
  }

  let isEnabled: Cell<Bool>
  let isExecuting = Cell(false)

  private let lock = Lock()
  @exclusivity(unchecked) private var runs = LinkedList<Run>()
  @exclusivity(unchecked) private var condition: Bool
  @exclusivity(unchecked) private var isConcurrent: Bool

  @usableFromInline init(condition: Bool, allowsConcurrentExecution: Bool) {
    self.condition = condition
    isConcurrent = allowsConcurrentExecution
    isEnabled = Cell(condition)
  }

  deinit {
    isEnabled.abandon()
    isExecuting.abandon()
  }

  var allowsConcurrentExecution: Bool {
    get { lock.withLock { isConcurrent } }
    set { publish(lock.withLock { commit { isConcurrent = newValue } }) }
  }

  func setCondition(_ holds: Bool) { publish(lock.withLock { commit { condition = holds } }) }

  /// Checks and claims in one step. Nil if the command is disabled.
  @usableFromInline func begin(_ run: Run) -> Change? {
    lock.withLock {
      guard mayExecute else { return nil }
      run.isRunning = true
      return commit { runs.append(run) }
    }
  }

  /// Nil if `run` is not running, so that of an ending and a cancellation only one counts.
  @usableFromInline func end(_ run: Run) -> Change? {
    lock.withLock {
      guard exchange(&run.isRunning, with: false) else { return nil }
      return commit { runs.remove(run) }
    }
  }

  @usableFromInline func publish(_ change: Change) {
    isExecuting.publish(change.executing)
    isEnabled.publish(change.enabled)
  }

  /// Stops the work of `run`, and ends it if it is running.
  @usableFromInline func cancel(_ run: Run) {
    run.work.dispose()
    guard let change = end(run) else { return }
    publish(change)
    run.didCancel()
  }

  func cancelAll() {
    var all: [Run] = []
    lock.withLock {
      _ = runs.allSatisfy { run in
        all.append(run)
        return true
      }
    }
    for run in all { cancel(run) }
  }

  private var mayExecute: Bool { condition && (isConcurrent || runs.isEmpty) }

  @inline(__always) private func commit(_ decide: () -> Void) -> Change {
    let (wasEnabled, wasIdle) = (mayExecute, runs.isEmpty)
    decide()
    return Change(
      executing: runs.isEmpty == wasIdle ? nil : isExecuting.commit { $0.toggle() },
      enabled: mayExecute == wasEnabled ? nil : isEnabled.commit { $0.toggle() })
  }
}
