import Rill
import Synchronization

/// What has happened in a scenario, as the closures of its signals report it.
final class Ledger: Sendable {
  /// How many subscriptions and piped values one step may cause. Recorded steps cause dozens.
  static let stepBudget = 100_000

  private struct State {
    var outcome = Outcome(got: [:], live: [:], starts: [:], calls: [:])
    var spent = 0
  }

  private let state = Mutex(State())

  func record(_ event: Event<Int, Code>, for subscriber: String) {
    state.withLock { $0.outcome.got?[subscriber, default: []].append(event.notation) }
  }

  /// Changes a node's count, and returns what it was before.
  @discardableResult
  func count(_ counter: WritableKeyPath<Outcome, [String: Int]?>, _ id: String, by change: Int = 1)
    -> Int
  {
    state.withLock { state in
      defer { state.outcome[keyPath: counter]?[id, default: 0] += change }
      return state.outcome[keyPath: counter]?[id] ?? 0
    }
  }

  /// Whether the step may go on. A scenario that would never end is starved, and then refused.
  func spend() -> Bool {
    state.withLock { state in
      state.spent += 1
      return state.spent <= Self.stepBudget
    }
  }

  /// The outcome of the step that has just been played.
  func closeStep() throws(Problem) -> Outcome {
    let closed = state.withLock { state in
      defer { (state.outcome.got, state.spent) = ([:], 0) }
      return state
    }
    guard closed.spent <= Self.stepBudget else {
      throw Problem("it does not come to rest within \(Self.stepBudget) subscriptions and sends")
    }
    return closed.outcome
  }
}
