import Rill

/// An object that stands for everything a closure has captured.
final class Canary: Sendable {}

/// The source of an operator under test. It is driven by hand, and knows who is subscribed.
final class Probe<Value: Sendable, Failure: Error>: Sendable {
  private struct State {
    var subscribers: [(id: Int, subscriber: Subscriber<Value, Failure>)] = []
    var subscriptions = 0
    var queued = RingBuffer<Event<Value, Failure>>()
    var isSending = false
    var burst: [Event<Value, Failure>] = []
  }

  private let state = Locked(State())

  var hasSubscribers: Bool { state.withLock { !$0.subscribers.isEmpty } }
  var wasSubscribed: Bool { state.withLock { $0.subscriptions > 0 } }
  var isSending: Bool { state.withLock { $0.isSending } }

  func signal(capturing canary: Canary) -> Signal<Value, Failure> {
    Signal { [state] subscriber in
      let (id, burst) = state.withLock { state in
        state.subscriptions += 1
        state.subscribers.append((state.subscriptions, subscriber))
        return (state.subscriptions, exchange(&state.burst, with: []))
      }
      subscriber.onDispose {
        let before = state.withLock { state in
          defer { state.subscribers.removeAll { $0.id == id } }
          return state.subscribers
        }
        withExtendedLifetime((before, canary)) {}
      }
      for event in burst { subscriber.receive(event) }
    }
  }

  /// The next subscriber gets `events` before its `subscribe` returns.
  func prepareBurst(_ events: [Event<Value, Failure>]) { state.withLock { $0.burst = events } }

  /// Sends to everybody. Like a subject, it queues what is sent during a delivery.
  func send(_ event: Event<Value, Failure>) {
    let isNested = state.withLock { state in
      state.queued.append(event)
      return exchange(&state.isSending, with: true)
    }
    guard !isNested else { return }
    while let event = state.withLock({ $0.queued.popFirst() }) {
      for (_, subscriber) in state.withLock({ $0.subscribers }) { subscriber.receive(event) }
    }
    state.withLock { $0.isSending = false }
  }

  /// Lets go of the subscribers without a word.
  func abandon() {
    withExtendedLifetime(state.withLock { exchange(&$0.subscribers, with: []) }) {}
  }
}
