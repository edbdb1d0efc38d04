/// Runs one subscription to a tree of `Plan`s on a flat stack.
///
/// Folded or recursive `concat`, `merge`, `deferred`, `catch`, `retry` and `repeat` all come here.
/// What is left to do lives in a list of frames on the heap. When a part ends while it is still
/// starting, the loop that started it takes the next step, not a nested call.
@usableFromInline
final class PlanRunner<Value: Sendable, Failure: Error> {
  @usableFromInline typealias Part = Signal<Value, Failure>

  /// What follows the completion of a part.
  @usableFromInline
  enum Frame {
    case rest(of: [Part], from: Int, then: FlatBox<Frame>?)
    case join(running: Locked<Int>, then: FlatBox<Frame>?)
  }

  @usableFromInline
  enum Step {
    case start(Part, then: FlatBox<Frame>?)
    case resume(FlatBox<Frame>?)
  }

  @usableFromInline let subscription: Subscription
  // These change once, at the first merge, when only one part can be running.
  @usableFromInline @exclusivity(unchecked) var output: Sink<Value, Failure>
  @usableFromInline @exclusivity(unchecked) var gate: Gate?
  @usableFromInline let pace = Pace()

  @inlinable init(_ sink: Sink<Value, Failure>) {
    subscription = sink.subscription
    output = sink
  }

  @inlinable var valve: Valve? { gate ?? subscription.valve }

  @inlinable func run(_ first: Step) {
    var siblings: [Step] = []
    var next: Step? = first
    while let step = next ?? siblings.popLast(), !subscription.isClosed {
      switch step {
      case .start(let part, let frame): next = start(part, then: frame, siblings: &siblings)
      case .resume(let frame): next = resume(frame)
      }
    }
  }

  @inlinable func start(_ part: Part, then frame: FlatBox<Frame>?, siblings: inout [Step]) -> Step?
  {
    switch part.storage {
    case .just(let value):
      output.send(value)
      return .resume(frame)
    case .source(let source):
      guard frame == nil, gate == nil else {
        return runLeaf(then: frame) { sink, _ in source(sink) }
      }
      source(output)
      return nil
    case .plan(let plan):
      switch plan.value {
      case .deferred(let make):
        return .start(make(), then: frame)
      case .relay(let relay):
        return runLeaf(then: frame, relay)
      case .concat(let parts):
        return begin(parts, at: 0, then: frame)
      case .after(let prelude, let last):
        return runLeaf(then: FlatBox(.rest(of: [last], from: 0, then: frame))) { sink, _ in
          prelude.start(Sink(sink.subscription, onNext: { _ in }, onEnd: sink.onEnd))
        }
      case .merge(let parts):
        serializeOutput()
        let join = FlatBox(Frame.join(running: Locked(parts.count), then: frame))
        for part in parts.reversed() { siblings.append(.start(part, then: join)) }
        return nil
      }
    }
  }

  @inlinable func resume(_ frame: FlatBox<Frame>?) -> Step? {
    switch frame?.value {
    case nil:
      output.finish()
      return nil
    case .rest(let parts, let index, let then):
      return paced(begin(parts, at: index, then: then))
    case .join(let running, let then):
      let isLast = running.withLock { count in
        count -= 1
        return count == 0
      }
      return isLast ? .resume(then) : nil
    }
  }

  /// The last part leaves no frame behind, so recursion in that position takes no memory.
  @inlinable func begin(_ parts: [Part], at index: Int, then frame: FlatBox<Frame>?) -> Step {
    let isLast = index == parts.count - 1
    return .start(
      parts[index], then: isLast ? frame : FlatBox(.rest(of: parts, from: index + 1, then: frame)))
  }

  /// Returns the next step if the part ended while it was starting.
  @inlinable func runLeaf(
    then frame: FlatBox<Frame>?,
    _ start: (Sink<Value, Failure>, @escaping (Part) -> Void) -> Void
  ) -> Step? {
    let child = subscription.makeChild(valve: valve)
    guard !child.subscription.isClosed else { return nil }
    let handoff = Locked<(isStarting: Bool, next: Step?)>((true, nil))
    func proceed(to step: Step?) {
      let isHandedOver = handoff.withLock { state in
        if state.isStarting { state.next = step }
        return state.isStarting
      }
      if !isHandedOver, let step { run(step) }
    }
    let sink = Sink(child.subscription, onNext: output.onNext) { [output] (failure: Failure?) in
      child.dispose()
      if let failure { output.finish(failure) } else { proceed(to: .resume(frame)) }
    }
    start(sink) { [self] replacement in
      child.dispose()
      proceed(to: paced(.start(replacement, then: frame)))
    }
    return handoff.withLock { state in
      state.isStarting = false
      return state.next.take()
    }
  }

  /// Returns the step, or keeps it until downstream has room.
  @inlinable func paced(_ step: Step) -> Step? {
    guard pace.mustWait(behind: valve) else { return step }
    subscription.whenReady(behind: valve) { self.run(step) }
    return nil
  }

  @inlinable func serializeOutput() {
    guard gate == nil else { return }
    let created = Gate(downstream: valve)
    output = output.serialized(by: created)
    gate = created
  }
}
