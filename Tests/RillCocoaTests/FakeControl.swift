import Foundation
import Rill

@testable import RillCocoa

/// What the portable logic needs of a control, with no toolkit behind it.
@MainActor final class FakeControl: ActionSender, Refreshing {
  enum Event {
    case began, changed, ended
  }

  static let relayAction = "relay"

  nonisolated let lifetime = Lifetime()
  weak var target: AnyObject?
  var action: String?
  var isEnabled = true
  var isRefreshing = false
  var text = "" { didSet { writes += 1 } }
  private(set) var writes = 0
  private(set) var handlers: [UUID: (event: Event, call: () -> Void)] = [:]
  /// The actions that went to no relay, each with the name of its target.
  private(set) var delivered: [String] = []

  func signal(for event: Event) -> Signal<Void, Never> {
    events { control, subscriber in
      let id = UUID()
      control.handlers[id] = (event, { subscriber.send() })
      return { $0?.handlers[id] = nil }
    }
  }

  func report(_ event: Event) {
    for handler in handlers.values where handler.event == event { handler.call() }
  }

  func type(_ text: String) {
    self.text = text
    report(.changed)
  }

  func pull() {
    isRefreshing = true
    report(.changed)
  }

  func click() { action.map { deliver($0, to: target) } }

  func deliver(_ action: String, to target: AnyObject?) {
    if action == Self.relayAction, let relay = target as? ActionRelay { return relay.fire() }
    delivered.append("\(action) to \((target as? FakeControl)?.text ?? "nobody")")
  }

  func beginRefreshing() { isRefreshing = true }

  func endRefreshing() { isRefreshing = false }
}

/// A command whose executions go on until `finish` is sent to.
struct SlowCommand {
  let isAllowed = MutableProperty(true)
  let finish = Subject<Void, Never>()
  let command: Command<Void, Void, Never>

  init() { command = Command(enabledIf: isAllowed, signal: { [finish] in finish.take(1) }) }
}
