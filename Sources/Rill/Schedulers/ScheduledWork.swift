import Synchronization

/// An action that waits for its turn, and the disposable that cancels it.
package final class ScheduledWork: Ending, @unchecked Sendable {  // Safe: see each variable.
  private let lock = Lock()
  private let isOver = Atomic<Bool>(false)
  // `lock` guards these three.
  private var action: (@Sendable () -> Void)?
  private var agenda: Agenda?
  private var madeEnd: Subscription?
  /// Where the work is in its agenda's heap, if it is. The agenda's lock guards it.
  var heapIndex: Int?

  init(in agenda: Agenda? = nil, _ action: (@Sendable () -> Void)?) {
    self.agenda = agenda
    self.action = action
  }

  package var isDisposed: Bool { isOver.load(ordering: .acquiring) }

  /// Made on demand, since most work is never put in a group.
  var lifespan: Subscription {
    let end = lock.withLock {
      if madeEnd == nil { madeEnd = Subscription() }
      return madeEnd!
    }
    if isDisposed { end.dispose() }
    return end
  }

  package func dispose() {
    let (action, agenda, end) = lock.withLock {
      isOver.store(true, ordering: .releasing)
      return (self.action.take(), self.agenda.take(), madeEnd)
    }
    agenda?.remove(self)
    withExtendedLifetime(action) {}
    end?.dispose()
  }

  /// Runs the action unless it has been cancelled. Then the work is due at `next`, or else over.
  func run(thenAgain next: Timing? = nil) {
    let (action, agenda) = lock.withLock { (self.action, self.agenda) }
    guard let action else { return }
    action()
    if let next, let agenda { agenda.insert(self, next) } else { dispose() }
  }
}
