import Dispatch

extension Seq {
  /// Sends the elements to each subscriber, and completes.
  ///
  /// The sequence may be endless: it is computed only until the subscription ends, and no further
  /// than downstream has room for. The signal holds the head, since it can be subscribed to again;
  /// a subscription holds only what it has yet to send.
  @inlinable public var signal: Signal<Element, Never> { .from(self) }
}

extension SignalSource {
  /// Subscribes now, and returns the values, then the error if there is one, as a sequence whose
  /// reader blocks its thread until the next event.
  ///
  /// A source that can pause runs only as far as it is read, give or take a short queue; the values
  /// of one that cannot are all kept. Dropping the sequence ends the subscription. Never read it on
  /// a thread or queue that the signal needs. In async code, use `values`.
  @available(*, noasync, message: "reading it blocks the thread: use values")
  public func blockingResults(
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> Seq<Result<Value, Failure>> {
    let inbox = Inbox<Value, Failure>()
    let subscription = Subscription(valve: inbox.valve).tracked(fileID: fileID, line: line)
    let lifetime = Lifetime()
    subscription.dispose(with: lifetime)
    signal.start(
      Sink(subscription) { value in
        inbox.add(.success(value))
      } onEnd: { failure in
        subscription.dispose()
        inbox.add(failure.map { .failure($0) }, isLast: true)
      })
    return .unfold(lifetime) { _ in inbox.next() }
  }
}

extension SignalSource where Failure == Never {
  /// Subscribes now, and returns the values as a sequence whose reader blocks its thread until the
  /// next event. See ``blockingResults(fileID:line:)``, which is the same for a signal that can fail.
  @available(*, noasync, message: "reading it blocks the thread: use values")
  public func blockingValues(fileID: StaticString = #fileID, line: UInt = #line) -> Seq<Value> {
    blockingResults(fileID: fileID, line: line).map { $0.get() }
  }
}

/// Carries events from any thread to one reader at a time, who blocks while there are none.
private final class Inbox<Value: Sendable, Failure: Error>: Sendable {
  private struct State {
    var queue = RingBuffer<Result<Value, Failure>>()
    var hasEnded = false
    /// The reader's thread, while it is running the paused source.
    var resumingThread: UInt?
    var isReaderWaiting = false
  }

  let valve = Valve(downstream: nil)
  private let state = Locked(State())
  private let arrival = DispatchSemaphore(value: 0)

  /// A source that can wait computes nothing before the first read.
  init() { valve.setClosed(true) }

  func add(_ result: Result<Value, Failure>?, isLast: Bool = false) {
    let wakesReader = state.withLock { state in
      if let result { state.queue.append(result) }
      state.hasEnded = isLast
      // A source on the reader's own thread must return at once: its next value may never come.
      if state.queue.count >= Valve.highWaterMark || state.resumingThread == CurrentThread.id {
        valve.setClosed(true)
      }
      return exchange(&state.isReaderWaiting, with: false)
    }
    if wakesReader { arrival.signal() }
  }

  func next() -> Result<Value, Failure>? {
    let mustFetch = state.withLock { state in
      guard state.queue.isEmpty && !state.hasEnded else { return false }
      state.resumingThread = CurrentThread.id
      valve.setClosed(false)
      return true
    }
    if mustFetch {
      valve.wake()
      let mustWait = state.withLock { state in
        state.resumingThread = nil
        state.isReaderWaiting = state.queue.isEmpty && !state.hasEnded
        return state.isReaderWaiting
      }
      if mustWait { arrival.wait() }
    }
    return state.withLock { $0.queue.popFirst() }
  }
}
