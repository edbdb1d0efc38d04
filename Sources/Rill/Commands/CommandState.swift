/// Decides which of a command's executions run, and keeps a cell of the graph true to that.
///
/// The cell's lock guards the decisions, so they are edits, in order. `isEnabled` and `isExecuting`
/// are derived from it.
final class CommandState: @unchecked Sendable {  // Safe: the cell's lock guards the vars.
  private struct Status: Equatable {
    var isExecuting = false
    var isAccepting = true
    var followsCondition = true
    var idlePeriods = 0
  }

  /// What has been decided about an execution that is not refused.
  struct Decision {
    /// Whether its work has to start.
    var isAdmitted = false
    /// Executions that a restart has replaced. The caller has to `stop` each.
    var replaced: [Execution] = []
    /// Whether it may run beside earlier work.
    var mayOverlap = false
    /// Whether nothing could be decided yet.
    var isPutOff = false
  }

  let isExecuting: Property<Bool>
  let isEnabled: Property<Bool>

  private let cell = Variable(Status())
  private let condition: Derivation.Input
  // Unchecked access is safe because none lasts over a call (workload `command`).
  @exclusivity(unchecked) private var running = LinkedList<Execution>()
  @exclusivity(unchecked) private var waiting = LinkedList<Execution>()
  /// Those that came while another thread's batch had changed the state, and all that followed.
  @exclusivity(unchecked) private var undecided = LinkedList<Execution>()
  @exclusivity(unchecked) private var isConcurrent: Bool
  @exclusivity(unchecked) private var followsCondition = true
  /// How often the last running execution has ended.
  @exclusivity(unchecked) private var idlePeriods = 0
  /// What holds while it is not concurrent.
  private let policy: WhileExecuting

  init(condition: Property<Bool>, whileExecuting policy: WhileExecuting) {
    self.condition = condition.asInput
    (isConcurrent, self.policy) = policy == .runConcurrently ? (true, .refuse) : (false, policy)
    let published = cell.readOnly
    isExecuting = published.deriving(isSame: ==) { $0.isExecuting }
    isEnabled = published.deriving(isSame: ==) { status in
      status.isAccepting
        && (status.followsCondition ? condition.value : withoutTracking { condition.value })
    }
    // Whoever hears that the work is over has heard what its outputs have changed.
    for state in [isExecuting, isEnabled] { state.asInput.node.isHeardLast = true }
  }

  deinit { cell.abandon() }

  var allowsConcurrentExecution: Bool {
    get { cell.withCurrentVersion { _ in isConcurrent } }
    set { decide { isConcurrent = newValue } }
  }

  /// Those that wait come first, so that cancelling them in turn starts none.
  var executions: [Execution] {
    cell.withCurrentVersion { _ in undecided.all + waiting.all + running.all }
  }

  var firstUndecided: Execution? { cell.withCurrentVersion { _ in undecided.first } }

  /// After this, the condition no longer holds the subscribers of `isEnabled`.
  func stopFollowingCondition() { decide { followsCondition = false } }

  /// Reads the condition, and then checks and claims in one step. Nil if the command is disabled.
  ///
  /// `isRetry` is for the first of the undecided, which `executor` is asked to begin when it can be.
  func begin(_ execution: Execution, isRetry: Bool, for executor: Executor) -> Decision? {
    var seenBefore: Int?
    while true {
      let seen = cell.withCurrentVersion { $0.value(as: Status.self).idlePeriods }
      let isEnabled = GraphThread.withCurrent { thread in
        borrow(condition.node) { $0.peek(on: thread).value(as: Bool.self) }
      }
      let decision: Decision?? = decide {
        guard !isRetry || execution.phase == .undecided else { return Decision() }
        if !isRetry && !undecided.isEmpty || putsOff(for: executor) {
          if !isRetry { enlist(undecided: execution) }
          return Decision(isPutOff: true)
        }
        // The handlers of an ending on another thread may have changed the condition since.
        guard seen == idlePeriods || seen == seenBefore else { return .none }
        if undecided.remove(execution) { execution.phase = .outside }
        return .some(isEnabled ? claim(execution) : nil)
      }
      if let decision { return decision }
      seenBefore = seen
    }
  }

  /// A thread waits for another's batch only briefly. If that is still open, it may hold an ending
  /// whose handlers have yet to change the condition.
  private func putsOff(for executor: Executor) -> Bool {
    cell.hasDrafts
      && GraphThread.withCurrent {
        $0.batch?.putOff(executor.beginUndecided, ifSharing: cell, on: $0) == true
      }
  }

  private func enlist(undecided execution: Execution) {
    execution.keepTaskContext()
    execution.phase = .undecided
    undecided.append(execution)
  }

  private func claim(_ execution: Execution) -> Decision? {
    guard status.isAccepting else { return nil }
    if !isConcurrent && policy == .queue && !running.isEmpty {
      execution.keepTaskContext()
      execution.phase = .waiting
      waiting.append(execution)
      return Decision()
    }
    var decision = Decision(isAdmitted: true, mayOverlap: isConcurrent)
    while !isConcurrent, let old = running.popFirst() {
      old.phase = .outside
      old.willStop()
      decision.replaced.append(old)
    }
    admit(execution)
    return decision
  }

  /// Calls `conclude` before the subscribers of the state hear, and returns the execution that has to
  /// start next. Of an ending and a cancellation only the first counts.
  func end(_ execution: Execution, conclude: () -> Void) -> Execution? {
    decide { () -> Execution?? in
      switch exchange(&execution.phase, with: .outside) {
      case .outside: return nil
      case .undecided:
        undecided.remove(execution)
        return .some(nil)
      case .waiting: waiting.remove(execution)
      case .running: running.remove(execution)
      }
      if running.isEmpty && waiting.isEmpty { idlePeriods &+= 1 }
      return .some(running.isEmpty ? waiting.popFirst().map(admit) : nil)
    } beforeTelling: { ending in
      if ending != nil { conclude() }
    } ?? nil
  }

  /// Makes other threads wait for this thread's batch before they read the state. One that is told
  /// of an ending inside that batch must not find the command still executing.
  func holdReaders() {
    GraphThread.withCurrent { $0.batch?.holdReaders(of: cell, on: $0) }
  }

  private var status: Status {
    Status(
      isExecuting: !running.isEmpty,
      isAccepting: isConcurrent || policy != .refuse || running.isEmpty,
      followsCondition: followsCondition, idlePeriods: idlePeriods)
  }

  @discardableResult private func admit(_ execution: Execution) -> Execution {
    execution.phase = .running
    running.append(execution)
    return execution
  }

  @inline(__always) private func decide<Result>(
    _ body: () -> Result, beforeTelling: (Result) -> Void = { _ in }
  ) -> Result {
    var result: Result?
    // Safe: this holds it.
    borrow(cell) { cell in
      cell.update {
        let before = status
        result = .some(body())
        return status != before
      } change: { version in
        version.withStored { (stored: Stored<Status>) in stored.value = status }
      } beforeTelling: {
        beforeTelling(result!)
      }
    }
    return result.take()!
  }
}
