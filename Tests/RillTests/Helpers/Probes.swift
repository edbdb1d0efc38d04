import Dispatch
import Rill
import Testing

/// A cold signal that a test drives by hand, and that counts its subscriptions.
final class Producer<Value: Sendable, Failure: Error>: SignalSource {
  let subscribers = Shared<[Subscriber<Value, Failure>]>([])
  /// Subscriptions that have not been released.
  let live = Shared(0)

  var starts: Int { subscribers.value.count }
  var latest: Subscriber<Value, Failure> { subscribers.value.last! }

  var signal: Signal<Value, Failure> {
    Signal { [subscribers, live] subscriber in
      subscribers.append(subscriber)
      live.increment()
      subscriber.onDispose { live.update { $0 -= 1 } }
    }
  }
}

/// Notices when two calls overlap or nest.
final class OverlapDetector: Sendable {
  private let inside = Shared(0)
  let overlaps = Shared(0)

  func run(_ body: () -> Void) {
    if inside.increment() > 1 { overlaps.increment() }
    body()
    inside.update { $0 -= 1 }
  }
}

extension DispatchSemaphore {
  /// Waits long enough for anything but a deadlock. Returns false if nobody signalled.
  @discardableResult func waitPatiently() -> Bool { wait(timeout: .now() + 60) == .success }

  /// Waits without blocking the calling actor or a cooperative thread.
  ///
  /// Each round takes a turn on the cooperative pool, so that a minute in which other tests keep
  /// every task from running counts as one round.
  func signalled() async -> Bool {
    for _ in 0..<60 where await onSmallStack({ self.wait(timeout: .now() + 1) }) == .success {
      return true
    }
    return false
  }
}

extension Signal where Value == Int, Failure == Never {
  /// 0, 1, 2 and so on, from a producer that stops for disposal but cannot pause.
  static var unpausable: Self {
    Signal { subscriber in
      for value in 0..<5_000_000 {
        if subscriber.isDisposed { return }
        subscriber.send(value)
      }
      subscriber.send(-1)
    }
  }
}
