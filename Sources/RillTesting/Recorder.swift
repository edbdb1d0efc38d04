import Rill

extension SignalSource {
  /// Subscribes now, and keeps the events for a test to read or await.
  public func record(fileID: StaticString = #fileID, line: UInt = #line) -> Recorder<Value, Failure>
  {
    Recorder(self, fileID: fileID, line: line)
  }
}

/// The events of one subscription. Make one with `record()`.
///
/// Events are recorded on the thread that sends them, so one that was sent synchronously, or in
/// virtual time, can be read at once. Await the others. A wait that times out, or that the signal
/// can no longer satisfy, fails the test at the caller's line and returns what there is.
public final class Recorder<Value: Sendable, Failure: Error>: Disposable {
  private struct State {
    var values: [Value] = []
    var ending: Event<Value, Failure>?
    var isDisposed = false
    /// How many events `nextEvent` has returned.
    var cursor = 0
    var waiters: [(count: Int, wake: any Disposable)] = []

    var isOver: Bool { ending != nil || isDisposed }

    mutating func takeSatisfiedWaiters() -> [any Disposable] {
      let (isOver, count) = (isOver, values.count)
      defer { waiters.removeAll { isOver || $0.count <= count } }
      return waiters.filter { isOver || $0.count <= count }.map(\.wake)
    }
  }

  private let state = Locked(State())
  private let subscription: any Disposable

  fileprivate init(_ source: some SignalSource<Value, Failure>, fileID: StaticString, line: UInt) {
    subscription = source.subscribeToEvents(
      { [state] event in
        Self.update(state) { state in
          if case .next(let value) = event {
            state.values.append(value)
          } else {
            state.ending = event
          }
        }
      }, fileID: fileID, line: line)
  }

  /// Every event so far.
  public var events: [Event<Value, Failure>] {
    state.withLock { $0.values.map { .next($0) } + ($0.ending.map { [$0] } ?? []) }
  }

  /// Every value so far.
  public var values: [Value] { state.withLock { $0.values } }

  /// The error that the signal has failed with, if it has.
  public var error: Failure? {
    if case .error(let error) = state.withLock({ $0.ending }) { error } else { nil }
  }

  /// Whether the signal has completed.
  public var isCompleted: Bool {
    if case .completed = state.withLock({ $0.ending }) { true } else { false }
  }

  /// Whether the recorder has been disposed, or the signal has ended.
  public var isDisposed: Bool { state.withLock { $0.isOver } }

  /// Ends the subscription. What has been recorded stays.
  public func dispose() {
    subscription.dispose()
    Self.update(state) { $0.isDisposed = true }
  }

  /// Waits until at least `count` values have come, and returns all that have.
  @discardableResult public nonisolated(nonsending) func waitForValues(
    _ count: Int, timeout: Duration = .seconds(30),
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async -> [Value] {
    require(count >= 0, "waitForValues: count must not be negative")
    await wait(forValues: count, timeout: timeout)
    let values = values
    if values.count < count {
      let wanted = "\(count) value\(count == 1 ? "" : "s")"
      fail("waitForValues", wanted, timeout, at: CallSite(fileID, filePath, line))
    }
    return values
  }

  /// Waits until the signal has completed or failed, and returns all its events.
  @discardableResult public nonisolated(nonsending) func waitForEnd(
    timeout: Duration = .seconds(30),
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async -> [Event<Value, Failure>] {
    await wait(forValues: .max, timeout: timeout)
    if state.withLock({ $0.ending == nil }) {
      fail("waitForEnd", "completion or an error", timeout, at: CallSite(fileID, filePath, line))
    }
    return events
  }

  /// Returns the first event that this method has not returned yet, and waits for it if need be.
  public nonisolated(nonsending) func nextEvent(
    timeout: Duration = .seconds(30),
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) async -> Event<Value, Failure>? {
    let index = state.withLock { state in
      defer { state.cursor += 1 }
      return state.cursor
    }
    await wait(forValues: index + 1, timeout: timeout)
    let event: Event<Value, Failure>? = state.withLock { state in
      if index < state.values.count { return .next(state.values[index]) }
      if index == state.values.count, let ending = state.ending { return ending }
      state.cursor -= 1
      return nil
    }
    if event == nil {
      fail("nextEvent", "another event", timeout, at: CallSite(fileID, filePath, line))
    }
    return event
  }

  private static func update(_ state: Locked<State>, _ change: (inout State) -> Void) {
    let satisfied = state.withLock { state in
      change(&state)
      return state.takeSatisfiedWaiters()
    }
    for waiter in satisfied { waiter.dispose() }
  }

  /// Returns when there are enough values, or none can come, or time is up, or on cancellation.
  private nonisolated(nonsending) func wait(forValues count: Int, timeout: Duration) async {
    let wait = CompoundDisposable()
    Self.update(state) { $0.waiters.append((count, wait)) }
    guard !wait.isDisposed else { return }
    TestExecutor.current?.release()
    let timer = Task.detached {
      try await Self.sleepWhileTasksRun(for: timeout)
      wait.dispose()
    }
    await wait.disposal()
    timer.cancel()
    state.withLock { $0.waiters.removeAll { $0.wake === wait } }
  }

  /// Tests that run side by side can keep a task waiting for a thread for many seconds. Sleeping in
  /// short steps leaves that time out, since each step has to wait its turn too.
  private static func sleepWhileTasksRun(for duration: Duration) async throws {
    var remaining = duration
    while remaining > .zero {
      let step = min(remaining, .milliseconds(100))
      try await Task.sleep(for: step)
      remaining -= step
    }
  }

  private func fail(_ method: String, _ wanted: String, _ timeout: Duration, at site: CallSite) {
    let (ending, isDisposed) = state.withLock { ($0.ending, $0.isDisposed) }
    let reason =
      if ending != nil {
        "the signal ended"
      } else if isDisposed {
        "the recorder was disposed"
      } else if Task.isCancelled {
        "the task was cancelled"
      } else {
        "\(timeout) passed"
      }
    site.fail(
      "\(method): expected \(wanted), but \(reason). Recorded: \(abridged(events, \.summary))")
  }
}
