/// Holds a subscription's events until the task that iterates over it asks for them.
@usableFromInline
final class ValueQueue<Value: Sendable, Failure: Error>: @unchecked Sendable {
  // Safe: `lock` guards these three.
  @usableFromInline @exclusivity(unchecked) var incoming = RingBuffer<Value>()
  @usableFromInline @exclusivity(unchecked) var ending: Failure??
  /// Whoever takes it resumes it, once. A checked one would cost each value calls into the runtime.
  @usableFromInline @exclusivity(unchecked) var waiter: UnsafeContinuation<Void, Never>?

  @usableFromInline let lock = Lock()
  @usableFromInline let valve = Valve(downstream: nil)
  @usableFromInline let subscription: Subscription
  @usableFromInline let limit: Int

  /// The source is asked to pause while `limit` values wait, or never if that is nil.
  @inlinable init(limit: Int?) {
    self.limit = limit ?? .max
    subscription = Subscription(valve: limit == nil ? nil : valve)
    if limit == 0 { valve.setClosed(true) }
  }

  @inlinable func start(_ source: Signal<Value, Failure>) {
    // A `for await` loop cannot tell where it was written, so the leak report names this line.
    let sink = Sink<Value, Failure>.handlers(
      subscription.tracked(fileID: #fileID, line: #line), onNext: { self.push($0) },
      onEnd: { self.end($0) })
    // Longer than later runs, since a pause here puts off subscribing to whatever comes next, as
    // in `cached.concat(live)`.
    run(forMilliseconds: 10) { source.start(sink) }
  }

  @inlinable func push(_ value: Value) {
    lock.withLock {
      incoming.append(value)
      if incoming.count >= limit && !valve.isClosed { valve.setClosed(true) }
      return waiter.take()
    }?.resume()
  }

  @inlinable func end(_ failure: Failure?) {
    lock.withLock {
      if ending == nil { ending = .some(failure) }
      return waiter.take()
    }?.resume()
  }

  @usableFromInline
  enum Refill {
    case values, pausedSource, nothing
    case ending(Failure?)
  }

  /// Swaps the empty `batch` for all the values that wait, or says why there are none.
  @inlinable func refill(_ batch: inout RingBuffer<Value>) -> Refill {
    lock.withLock {
      if !incoming.isEmpty {
        swap(&batch, &incoming)
        return .values
      }
      if let ending { return .ending(ending) }
      guard valve.isClosed else { return .nothing }
      valve.setClosed(false)
      return .pausedSource
    }
  }

  @usableFromInline func resumeSource() { run(forMilliseconds: 1, valve.wake) }

  /// Returns when there is an event. Cancellation counts as completion.
  @usableFromInline func wait(isolation: isolated (any Actor)?) async {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { continuation in
        let isWaiting = lock.withLock {
          guard incoming.isEmpty && ending == nil else { return false }
          waiter = continuation
          return true
        }
        if !isWaiting { continuation.resume() }
      }
    } onCancel: {
      // The task disposes once it is awake: clean-ups must not run under the runtime's lock.
      end(nil)
    }
  }

  /// Releases the source and drops what waits. From then on the queue reads as completed.
  @usableFromInline func cancel() {
    subscription.dispose()
    let dropped = lock.withLock { (incoming.takeAll(), exchange(&ending, with: .some(nil))) }
    withExtendedLifetime(dropped) { end(nil) }
  }

  @usableFromInline func run(forMilliseconds limit: Int, _ source: () -> Void) {
    Interrupter.watch(closing: valve, after: limit, onCancel: cancel, source)
  }
}
