/// One subscription that merges inner signals, at most `limit` at a time.
///
/// Only the output passes the gate. Inner signals are started outside it, by one loop at a time,
/// so that the stack stays flat however many finish at once.
@usableFromInline
final class Flattener<Value: Sendable, Failure: Error> {
  @usableFromInline typealias Inner = Signal<Value, Failure>

  @usableFromInline let gate: Gate
  /// Closed while many inner signals are waiting.
  @usableFromInline let outerValve: Valve
  @usableFromInline let output: Sink<Value, Failure>
  @usableFromInline let limit: Int
  @usableFromInline let pace = Pace()

  // `lock` guards the rest.
  @usableFromInline let lock = Lock()
  @usableFromInline @exclusivity(unchecked) var waiting = RingBuffer<Inner>()
  @usableFromInline @exclusivity(unchecked) var running = 0
  @usableFromInline @exclusivity(unchecked) var isStarting = false
  @usableFromInline @exclusivity(unchecked) var isOuterDone = false

  @inlinable init(_ sink: Sink<Value, Failure>, limit: Int) {
    gate = Gate(downstream: sink.subscription.valve)
    outerValve = Valve(downstream: gate)
    output = sink.serialized(by: gate)
    self.limit = limit
  }

  /// Whether no inner signal is running or waiting.
  @inlinable var isIdle: Bool { lock.withLock { running == 0 && waiting.isEmpty } }

  /// The sink for the outer signal. Finishing it releases the outer signal alone.
  @inlinable @inline(__always)
  func makeOuter<Element>(onNext: @escaping (Element) -> Void) -> Sink<Element, Failure> {
    let outer = output.subscription.makeChild(valve: outerValve)
    return Sink(outer.subscription, onNext: onNext) { [self] failure in
      outer.dispose()
      if let failure { output.finish(failure) } else { update { isOuterDone = true } }
    }
  }

  /// Starts `inner` now, or when its turn comes.
  @inlinable @inline(__always) func add(_ inner: Inner) {
    if limit == .max, case .just(let value) = inner.storage { return output.send(value) }
    enqueue(inner)
  }

  /// `add`, for a caller that may itself be inside an inner signal.
  @inlinable func enqueue(_ inner: Inner) {
    update {
      waiting.append(inner)
      if waiting.count == Valve.highWaterMark { outerValve.setClosed(true) }
    }
  }

  @usableFromInline
  enum Action {
    case start(Inner)
    case complete, wakeOuter, none
  }

  @inlinable @inline(__always) func update(_ change: () -> Void) {
    perform(
      lock.withLock {
        change()
        return isStarting ? .none : nextAction()
      })
  }

  @inlinable func perform(_ first: Action) {
    var action = first
    while case .start(let inner) = action {
      guard !output.isClosed else { return }
      start(inner)
      if lock.withLock({ !waiting.isEmpty }) && pace.mustWait(behind: gate) {
        return output.subscription.whenReady(behind: gate) { [self] in
          perform(lock.withLock { nextAction() })
        }
      }
      action = lock.withLock { nextAction() }
    }
    if case .complete = action { output.finish() }
    if case .wakeOuter = action { outerValve.wake() }
  }

  @inlinable func nextAction() -> Action {
    isStarting = running < limit && !waiting.isEmpty
    if isStarting {
      running += 1
      return .start(waiting.popFirst()!)
    }
    if isOuterDone { return running == 0 ? .complete : .none }
    guard outerValve.isClosed, waiting.count <= Valve.highWaterMark / 4 else { return .none }
    outerValve.setClosed(false)
    return .wakeOuter
  }

  @inlinable func start(_ inner: Inner) {
    let child = output.subscription.makeChild(valve: gate)
    inner.start(
      Sink(child.subscription, onNext: output.onNext) { [self] failure in
        child.dispose()
        if let failure { output.finish(failure) } else { update { running -= 1 } }
      })
  }
}
