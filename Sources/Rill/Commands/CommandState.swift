/// Decides whether a command may execute, and keeps `isEnabled` and `isExecuting` true to that.
///
/// Both are derived from one cell, whose lock guards the decisions, so they change together and in
/// order. A decision is published after the lock, so subscribers may call back.
final class CommandState: @unchecked Sendable {  // Safe: the cell's lock guards the vars.
  private struct Status: Equatable {
    var isExecuting = false
    var isEnabled: Bool
  }

  /// What a decision leaves its caller to do.
  struct Decision {
    fileprivate var change: Cell.Commit?
    /// Executions that a restart has replaced.
    var replaced: [Execution] = []
    /// The execution whose work has to start.
    var next: Execution?
  }

  let isExecuting: Property<Bool>
  let isEnabled: Property<Bool>

  private let cell: Variable<Status>
  private let publishesOnMain: Bool
  @exclusivity(unchecked) private var running = LinkedList<Execution>()
  @exclusivity(unchecked) private var waiting = LinkedList<Execution>()
  @exclusivity(unchecked) private var condition: Bool
  @exclusivity(unchecked) private var isConcurrent: Bool
  /// What holds while it is not concurrent.
  private let policy: WhileExecuting

  init(condition: Bool, whileExecuting policy: WhileExecuting, publishesOnMain: Bool) {
    (self.condition, self.publishesOnMain) = (condition, publishesOnMain)
    (isConcurrent, self.policy) = policy == .runConcurrently ? (true, .refuse) : (false, policy)
    cell = Variable(Status(isEnabled: condition))
    isExecuting = Property(
      Formula(inputs: [(cell, nil)], isSame: ==) { $0.value(at: 0, as: Status.self).isExecuting })
    isEnabled = Property(
      Formula(inputs: [(cell, nil)], isSame: ==) { $0.value(at: 0, as: Status.self).isEnabled })
  }

  deinit { cell.abandon() }

  var mayQueue: Bool { policy == .queue }

  var allowsConcurrentExecution: Bool {
    get { cell.withLock { isConcurrent } }
    set { publish(commit { isConcurrent = newValue }) }
  }

  func setCondition(_ holds: Bool) { publish(commit { condition = holds }) }

  /// Checks and claims in one step. Nil if the command is disabled.
  func begin(_ execution: Execution) -> Decision? {
    var decision: Decision?
    let change = commit {
      guard status.isEnabled else { return }
      decision = Decision()
      if !isConcurrent && policy == .queue && !running.isEmpty {
        execution.phase = .waiting
        return waiting.append(execution)
      }
      while !isConcurrent, let old = running.popFirst() {
        old.phase = .outside
        decision?.replaced.append(old)
      }
      decision?.next = admit(execution)
    }
    decision?.change = change
    return decision
  }

  /// Nil if `execution` is neither running nor waiting, so that of an ending and a cancellation
  /// only one counts.
  func end(_ execution: Execution) -> Decision? {
    var decision: Decision?
    let change = commit {
      switch exchange(&execution.phase, with: .outside) {
      case .outside: return
      case .waiting: waiting.remove(execution)
      case .running: running.remove(execution)
      }
      decision = Decision(next: running.isEmpty ? waiting.popFirst().map(admit) : nil)
    }
    decision?.change = change
    return decision
  }

  /// Those that wait come first, so that cancelling them in turn starts none.
  var executions: [Execution] { cell.withLock { waiting.all + running.all } }

  /// Takes the change out of `decision`, since the next edit has to copy a version that is still held.
  func publish(_ decision: inout Decision) { publish(decision.change.take()) }

  /// A view that shows the state of a command of the main actor must hear of it there.
  private func publish(_ change: Cell.Commit?) {
    guard let change else { return }
    guard publishesOnMain && !CurrentThread.isOnMainQueue else {
      return cell.publish(change, on: .current)
    }
    // Safe: from here on, only the main actor uses it.
    let moved = Transfer(change)
    runOnMainLater { [cell] in cell.publish(moved.value, on: .current) }
  }

  private var status: Status {
    let mayOverlap = isConcurrent || policy != .refuse
    return Status(
      isExecuting: !running.isEmpty, isEnabled: condition && (mayOverlap || running.isEmpty))
  }

  private func admit(_ execution: Execution) -> Execution {
    execution.phase = .running
    running.append(execution)
    return execution
  }

  @inline(__always) private func commit(_ decide: () -> Void) -> Cell.Commit? {
    cell.commit(on: .current) {
      let before = status
      decide()
      return status == before ? nil : EditTag()
    } change: { version in
      version.withStored { (stored: Stored<Status>) in stored.value = status }
    }
  }
}
