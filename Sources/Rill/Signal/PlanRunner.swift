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
    case rest(of: [Part], from: Int, then: FlatBox<Frame>?, canRescue: Bool)
    /// No `rescue` follows it, since that would have to stop the other parts.
    case join(running: Locked<Int>, then: FlatBox<Frame>?)
    case rescue((Failure) -> Result<Part, Failure>, then: FlatBox<Frame>?)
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
        let made = make()
        // A merge that defers to itself is an endless run of starts, as a `concat` is.
        guard gate != nil, case .merge = made.plan else { return .start(made, then: frame) }
        return paced(.start(made, then: frame))
      case .rescue(let part, let handler):
        return .start(part, then: FlatBox(.rescue(handler, then: frame)))
      case .relay(let relay):
        return runLeaf(then: frame, relay)
      case .concat(let parts):
        return begin(parts, at: 0, then: frame)
      case .after(let prelude, let last):
        return runLeaf(then: rest(of: [last], from: 0, then: frame)) { sink, _ in
          prelude.start(Sink(sink.subscription, onNext: { _ in }, onEnd: sink.onEnd))
        }
      case .merge(let parts):
        if canRescue(frame) { return runLeaf(then: frame) { sink, _ in part.start(sink) } }
        serializeOutput()
        let join = join(parts.count, then: frame)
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
    case .rescue(_, let then):
      return .resume(then)
    case .rest(let parts, let index, let then, _):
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
      parts[index], then: isLast ? frame : rest(of: parts, from: index + 1, then: frame))
  }

  @inlinable func rest(of parts: [Part], from index: Int, then frame: FlatBox<Frame>?)
    -> FlatBox<Frame>
  {
    FlatBox(.rest(of: parts, from: index, then: frame, canRescue: canRescue(frame)))
  }

  /// A merge in a merge shares its frame, so that recursion there takes no memory either.
  @inlinable func join(_ count: Int, then frame: FlatBox<Frame>?) -> FlatBox<Frame> {
    guard let frame, case .join(let running, _) = frame.value else {
      return FlatBox(.join(running: Locked(count), then: frame))
    }
    running.withLock { $0 += count - 1 }
    return frame
  }

  @inlinable func canRescue(_ frame: FlatBox<Frame>?) -> Bool {
    switch frame?.value {
    case .rescue: true
    case .rest(_, _, _, let canRescue): canRescue
    case .join, nil: false
    }
  }

  /// Offers an error to each `rescue` in turn. Fails the output if none has a replacement.
  @inlinable func unwind(_ failure: Failure, from first: FlatBox<Frame>?) -> Step? {
    var (failure, frame) = (failure, first)
    while !subscription.isClosed {
      switch frame?.value {
      case .rest(_, _, let then, canRescue: true):
        frame = then
      case .rescue(let handler, let then):
        switch handler(failure) {
        case .success(let replacement): return paced(.start(replacement, then: then))
        case .failure(let error): (failure, frame) = (error, then)
        }
      default:
        output.finish(failure)
        return nil
      }
    }
    return nil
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
    let sink = output.under(child.subscription) { [self] failure in
      child.dispose()
      if let failure {
        proceed(to: unwind(failure, from: frame))
      } else {
        proceed(to: .resume(frame))
      }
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
