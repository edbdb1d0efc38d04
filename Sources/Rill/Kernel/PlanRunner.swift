/// Runs one subscription to a tree of `Plan`s on a flat stack.
///
/// Folded or recursive `concat`, `merge`, `deferred`, `catch`, `retry` and `repeat` all come here.
/// What is left to do lives in a list of frames on the heap. When a part ends while it is still
/// starting, the loop that started it takes the next step, not a nested call.
final class PlanRunner {
  /// What follows the ending of a part, and the setting in which that part runs.
  final class Frame {
    enum Kind {
      case rest(of: [RawSignal], from: Int)
      case join(running: Locked<Int>)
      case rescue(Plan.Rescue)
      case nothing
    }

    let kind: Kind
    private(set) var next: Frame?
    /// The parent of the parts' subscriptions, where an error has to stop only some of them.
    var scope: Subscription?
    var dropsValues: Bool
    var canRescue: Bool
    var taskContext: TaskContext?

    init(_ kind: Kind, then next: Frame?) {
      (self.kind, self.next, scope, taskContext) = (kind, next, next?.scope, next?.taskContext)
      (dropsValues, canRescue) = (next?.dropsValues ?? false, next?.canRescue ?? false)
    }

    deinit { FlatRelease.release(&next) }
  }

  enum Action {
    case start(RawSignal, under: Frame?)
    /// The part under this frame has completed.
    case complete(Frame?)
    case fail(any Error, Frame?)
  }

  private let output: Stage
  private let valueType: Any.Type
  private let loops = LoopLimit()
  /// The way to `output` from the first merge on. That is set when only one part can be running.
  private var serialized: Inlet?

  init(_ output: Stage, of valueType: Any.Type) {
    self.output = output
    self.valueType = valueType
  }

  private var valve: Valve? { serialized?.gate ?? output.subscription.valve }

  private func scope(of frame: Frame?) -> Subscription { frame?.scope ?? output.subscription }

  func run(_ first: Action) {
    var siblings: [Action] = []
    var next: Action? = first
    while let action = next ?? siblings.popLast(), !output.subscription.hasEnded {
      switch action {
      case .start(let part, let frame): next = start(part, under: frame, siblings: &siblings)
      case .complete(let frame): next = complete(frame)
      case .fail(let error, let frame): next = unwind(error, through: frame)
      }
    }
  }

  // MARK: Starting

  private func start(_ part: RawSignal, under frame: Frame?, siblings: inout [Action]) -> Action? {
    guard !scope(of: frame).hasEnded else { return nil }
    switch part.plan {
    case nil where part.isJust:
      if frame?.dropsValues != true { part.sendValue(to: serialized ?? output) }
      return .complete(frame)
    case nil where frame == nil && serialized == nil:
      part.start(output)
      return nil
    case nil:
      return startLeaf(part, under: frame)
    case .concat(let parts):
      return begin(parts, at: 0, under: frame)
    case .merge(let parts):
      let join = join(parts.count, under: frame)
      for part in parts.reversed() { siblings.append(.start(part, under: join)) }
      return nil
    case .after(let prelude, let last):
      let rest = Frame(.rest(of: [last], from: 0), then: frame)
      rest.dropsValues = true
      return .start(prelude, under: rest)
    case .rescue(let part, let handler):
      let rescue = Frame(.rescue(handler), then: frame)
      rescue.canRescue = true
      return .start(part, under: rescue)
    case .deferred(let make):
      let made = make()
      // A merge that defers to itself is an endless loop, as such a `concat` is.
      guard serialized != nil, case .merge = made.plan else { return .start(made, under: frame) }
      return paced(.start(made, under: frame))
    case .asSubscriber(let part):
      guard frame?.taskContext ?? valve?.taskContext == nil else {
        return .start(part, under: frame)
      }
      let setting = Frame(.nothing, then: frame)
      setting.taskContext = .capture()
      return .start(part, under: setting)
    }
  }

  /// The last part leaves no frame behind, so recursion in that position takes no memory.
  private func begin(_ parts: [RawSignal], at index: Int, under frame: Frame?) -> Action {
    guard index < parts.count - 1 else { return .start(parts[index], under: frame) }
    return .start(parts[index], under: Frame(.rest(of: parts, from: index + 1), then: frame))
  }

  /// A merge in a merge shares its frame, so that recursion there takes no memory either.
  private func join(_ count: Int, under frame: Frame?) -> Frame {
    if let frame, case .join(let running) = frame.kind {
      running.withLock { $0 += count - 1 }
      return frame
    }
    if serialized == nil {
      let gate = Gate(downstream: valve)
      serialized = Inlet(output.subscription, gate: gate, of: valueType, to: output, onEnd: nil)
    }
    let join = Frame(.join(running: Locked(count)), then: frame)
    if join.canRescue { join.scope = scope(of: frame).addChild(valve: nil) }
    return join
  }

  private func startLeaf(_ part: RawSignal, under frame: Frame?) -> Action? {
    let context = frame?.taskContext
    let valve = Valve(downstream: valve, role: .awaitsEnding, taskContext: context)
    let input = scope(of: frame).addChild(valve: valve)
    return handingBack { proceed in
      let onEnd: Stage.Ending = { [self] _, error in
        scope(of: frame).endChild(input)
        let hasListened = valve.isMarked(.listens) || valve.isMarked(.wasCutOff)
        proceed(error.map { .fail($0, frame) } ?? .complete(frame), hasListened)
      }
      let leaf =
        if frame?.dropsValues == true {
          Stage(input, step: .discard, onEnd: onEnd)
        } else if let gate = serialized?.gate {
          Inlet(input, gate: gate, of: valueType, to: output, onEnd: onEnd)
        } else {
          Stage(input, step: .passOn, next: output, onEnd: onEnd)
        }
      // The valve gives the context to the part's own tasks, and this to shared ones that it starts.
      if let context { context.use { part.start(leaf) } } else { part.start(leaf) }
    }
  }

  // MARK: Ending

  private func complete(_ frame: Frame?) -> Action? {
    guard let frame else { return finish(nil) }
    switch frame.kind {
    case .rescue, .nothing:
      return .complete(frame.next)
    case .rest(let parts, let index):
      return paced(begin(parts, at: index, under: frame.next))
    case .join(let running):
      let isLast = running.withLock { count in
        count -= 1
        return count == 0
      }
      guard isLast, !scope(of: frame).hasEnded else { return nil }
      if frame.canRescue { scope(of: frame.next).endChild(scope(of: frame)) }
      return .complete(frame.next)
    }
  }

  /// Offers an error to each `rescue` in turn. Fails the output if none has a replacement.
  private func unwind(_ error: any Error, through frame: Frame?) -> Action? {
    guard !scope(of: frame).hasEnded else { return nil }
    guard let frame, frame.canRescue else { return finish(error) }
    switch frame.kind {
    case .rest, .nothing:
      return .fail(error, frame.next)
    case .rescue(let handler):
      switch handler(error) {
      case .success(let replacement): return paced(.start(replacement, under: frame.next))
      case .failure(let other): return .fail(other, frame.next)
      }
    case .join:
      // In the gate, so that the other parts' values come before the error, and one error wins.
      return handingBack { [self, gate = serialized!.gate] proceed in
        gate.run { [self] in
          guard !scope(of: frame).hasEnded else { return }
          scope(of: frame.next).disposeChild(scope(of: frame))
          gate.afterLeaving { proceed(.fail(error, frame.next), true) }
        }
      }
    }
  }

  private func finish(_ error: (any Error)?) -> Action? {
    if let serialized {
      serialized.gate.run { serialized.finish(error) }
    } else {
      output.finish(error)
    }
    return nil
  }

  // MARK: Staying flat, and bounded

  /// Returns the action that `body` proceeds with, if it does so before it returns. An action that
  /// comes later is run where it comes.
  private func handingBack(
    _ body: (_ proceed: @escaping (Action, _ mayComeFromOutside: Bool) -> Void) -> Void
  ) -> Action? {
    let handoff = Locked<(isOpen: Bool, action: Action?)>((true, nil))
    body { [self] action, mayComeFromOutside in
      let isHandedBack = handoff.withLock { state in
        if state.isOpen { state.action = action }
        return state.isOpen
      }
      guard !isHandedBack else { return }
      if mayComeFromOutside { loops.reset() }
      run(action)
    }
    return handoff.withLock { state in
      state.isOpen = false
      return state.action.take()
    }
  }

  /// Returns the action, or keeps it until downstream has room.
  private func paced(_ action: Action) -> Action? {
    guard loops.mustWait(behind: valve) else { return action }
    output.subscription.whenReady(behind: valve) { self.run(action) }
    return nil
  }
}
