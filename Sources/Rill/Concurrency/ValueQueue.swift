/// A mailbox whose consumer is the task that iterates over a signal's values.
final class ValueQueue<Value: Sendable>: Mailbox<Value>, @unchecked Sendable {
  // Safe: it adds only constants. Whoever takes the continuation resumes it, once. A checked one
  // would cost each value calls into the runtime.
  private let sleeper = Locked<(isWoken: Bool, continuation: UnsafeContinuation<Void, Never>?)>(
    (false, nil))
  private let subscription: Subscription

  /// The source is asked to pause while `limit` values wait, or never if that is nil.
  init(limit: Int?) {
    // The way on lets a subject see that this queue feeds it.
    let queue = PausingQueue<Value>(
      waitingFor: .work, downstream: Interrupter.valveOfOtherTask, limit: limit ?? .max)
    subscription = Subscription(valve: limit == nil ? nil : queue.valve)
    super.init(queue, isConsumerIdle: false)
  }

  func start<Failure>(_ source: Signal<Value, Failure>, step: Step) {
    // A `for await` loop cannot tell where it was written, so the leak report names this line.
    let stage = Stage(subscription.tracked(fileID: #fileID, line: #line), step: step) {
      stage, error in
      stage.subscription.conclude { self.pushEnding(error) }
    }
    // Longer than later runs, since a pause here puts off subscribing to whatever comes next, as
    // in `cached.concat(live)`.
    run(forMilliseconds: 10) { source.raw.start(stage) }
  }

  func resumeSource() { resumeSource { run(forMilliseconds: 1, valve.wakeAsSubscriber) } }

  override func wakeConsumer() {
    sleeper.withLock { sleeper in
      sleeper.isWoken = sleeper.continuation == nil
      return sleeper.continuation.take()
    }?.resume()
  }

  /// Call after `refill` has found nothing. Cancellation counts as completion.
  func wait(isolation: isolated (any Actor)?) async {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { continuation in
        let isWoken = sleeper.withLock { sleeper in
          if !sleeper.isWoken { sleeper.continuation = continuation }
          return exchange(&sleeper.isWoken, with: false)
        }
        if isWoken { continuation.resume() }
      }
    } onCancel: {
      // The task disposes once it is awake: clean-ups must not run under the runtime's lock.
      pushEnding(nil)
    }
  }

  /// Releases the source. The consumer gets what is queued, and then completion.
  func stop() {
    subscription.dispose()
    pushEnding(nil)
  }

  private func run(forMilliseconds limit: Int, _ source: () -> Void) {
    Interrupter.watch(closing: valve, after: limit, onCancel: stop, source)
    endTimeSlice()
  }
}
