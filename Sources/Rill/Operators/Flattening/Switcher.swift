/// One subscription that follows one inner signal at a time.
///
/// Switching happens outside the gate, and what an old input
/// still sends is dropped inside it, because that input has been disposed.
final class Switcher {
  /// A final class is quicker to free.
  private final class Inner: Inlet {}

  private let output: Stage
  private let outer: Subscription
  private let gate: Gate
  private let valueType: Any.Type
  private let context: TaskContext
  /// Nil where nothing below can pause.
  private let account: Allowance?
  private let stragglers: Stragglers?
  /// They belong to the outer signal until that has ended, and then to the gate's owner.
  @exclusivity(unchecked) private var current: Subscription?
  /// That of the present inner signal, unless it listens, and so is not what the outer one causes.
  @exclusivity(unchecked) private var charged: Allowance?
  /// The way to the output for a `just`.
  @exclusivity(unchecked) private var direct: Inlet?
  /// Belongs to the gate's owner.
  private var isOuterDone = false

  init(_ output: Stage, of valueType: Any.Type) {
    let parent = output.subscription
    (self.output, self.valueType, context) = (output, valueType, parent.lastingContext())
    gate = Gate(downstream: parent.valve)
    stragglers = Stragglers.make(behind: gate)
    account = Allowance.make(behind: stragglers)
    outer = parent.addChild(valve: account ?? gate)
    (outer.context, outer.asksForCause) = (context, true)
  }

  /// The stage for the outer signal, whose `step` calls `follow`. Inner signals do not hold it.
  func makeOuter(_ step: Step) -> Stage {
    OuterStage(outer, step: step, for: self, before: output) { stage, error in
      stage.as(OuterStage<Switcher>.self) { $0.owner.outerDidEnd(error) }
    }
  }

  /// Runs `inner`, unless another is running. What one that has ended has queued at the gate still counts.
  func followIfIdle(_ inner: () -> RawSignal) {
    guard current?.hasEnded != false else { return }
    current = nil
    follow(inner())
  }

  func follow(_ inner: RawSignal) {
    guard !inner.isJust else { return send(just: inner) }
    StackGuard.checkInAnyBuild()
    let old = current.take()
    let inlet =
      account == nil
      ? makeInlet(behind: gate, charging: nil, replacing: old)
      : makePausingInlet(for: inner, replacing: old)
    guard old != nil else { return start(inner, inlet) }
    // Safe: the closure runs once, and takes the reference back (workload `switch`).
    let owned = Unmanaged.passRetained(consume inlet)
    Aftermath.switching(
      from: { borrow(old!) { $0.dispose() } }, to: { start(inner, owned.takeRetainedValue()) })
  }

  @inline(__always) private func makeInlet(
    behind valve: Valve, charging allowance: Allowance?, replacing old: Subscription?
  ) -> Inlet {
    // Safe: this holds the output, and that its subscription (workload `switch`).
    let input = borrow(output) { output in
      borrow(output.subscription) { $0.addChild(valve: valve, replacing: old) }
    }
    input.context = Cause.sender(orElse: context)
    current = input
    return Inner(input, gate: gate, charging: allowance, of: valueType, to: output) {
      [self] stage, error in
      innerDidEnd(stage.subscription, error)
    }
  }

  private func makePausingInlet(for inner: RawSignal, replacing old: Subscription?) -> Inlet {
    let allowance = Allowance.make(behind: gate, payer: account, listens: true)
    allowance?.stragglers = stragglers
    exchange(&charged, with: inner.traits.contains(.listens) ? nil : allowance)?.retire()
    return makeInlet(behind: allowance ?? gate, charging: allowance, replacing: old)
  }

  /// It needs no subscription of its own.
  private func send(just inner: RawSignal) {
    if let old = current.take() { output.subscription.disposeChild(old) }
    charged.take()?.retire()
    if direct == nil {
      direct = Inlet(
        output.subscription, gate: gate, charging: account, of: valueType, to: output, onEnd: nil)
    }
    inner.sendValue(to: direct!)
  }

  @inline(__always) private func start(_ inner: RawSignal, _ inlet: __owned Inlet) {
    guard account != nil else { return inner.start(inlet) }
    Stragglers.watching(stragglers) { inner.start(inlet) }
    if inlet.subscription.hasEnded { inlet.allowance?.retire() }
  }

  private func innerDidEnd(_ input: Subscription, _ error: (any Error)?) {
    input.end()
    gate.run { [self] in
      guard !input.isDisposed else { return }
      output.subscription.disposeChild(input)
      if error != nil || isOuterDone && current?.isDisposed != false { output.finish(error) }
    }
  }

  private func outerDidEnd(_ error: (any Error)?) {
    output.subscription.disposeChild(outer)
    if error != nil, let stragglers, stragglers.isClosed {
      return output.subscription.whenReady(behind: stragglers) { self.outerDidEnd(error) }
    }
    gate.run { [self] in
      isOuterDone = true
      // In the gate, an inner signal that has ended shows as a disposed input.
      if error != nil || current?.isDisposed != false { output.finish(error) }
    }
  }
}

extension Signal {
  /// The signal that follows what `choose` gives to the switcher. `transform` is what it makes of a value.
  @inline(__always) func followingOne<U>(
    _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>,
    _ choose: @escaping @Sendable (Value, Switcher) -> Void
  ) -> Signal<U, Failure> {
    guard !raw.traits.contains(.isSingle) else { return spawning(transform) }
    let step = Step { (value: Value, stage) in
      stage.as(OuterStage<Switcher>.self) { choose(value, $0.owner) }
    }
    return Signal<U, Failure>(
      raw: RawSignal(traits: raw.traits) { raw.start(Switcher($0, of: U.self).makeOuter(step)) })
  }
}
