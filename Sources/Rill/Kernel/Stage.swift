/// One operator in one subscription: where its source sends events.
///
/// A stage has no gate. Its one sender never overlaps or nests calls, which lets its step use
/// mutable state. An ending always leads to whoever made `subscription`, and that ends it before
/// returning. So an operator that ends early stops its source just by calling `finish`.
@usableFromInline
class Stage: ListNode {
  /// Takes nil for completion.
  typealias Ending = (Stage, (any Error)?) -> Void

  @usableFromInline final let subscription: Subscription
  @usableFromInline final let step: Step
  @usableFromInline final let next: Stage?
  /// Nil passes the ending on.
  private final let onEnd: Ending?

  init(_ subscription: Subscription, step: Step, next: Stage? = nil, onEnd: Ending? = nil) {
    self.subscription = subscription
    self.step = step
    self.next = next
    self.onEnd = onEnd
  }

  #if DEBUG
    deinit { StackGuard.check() }
  #endif

  final func send(_ value: borrowing OpaqueValue) {
    StackGuard.check()
    if !subscription.hasEnded { step.call(value, self) }
  }

  /// Fails, or completes if `error` is nil.
  @usableFromInline final func finish(_ error: (any Error)?) {
    StackGuard.check()
    guard !subscription.hasEnded else { return }
    if let onEnd { onEnd(self, error) } else { next?.finish(error) }
  }
}

extension Stage {
  /// This stage as the subclass that its step was made for, which is what makes the cast safe.
  @inlinable @_transparent final func cast<Subclass: Stage>(to _: Subclass.Type) -> Subclass {
    Unmanaged<Subclass>.fromOpaque(Unmanaged.passUnretained(self).toOpaque()).takeUnretainedValue()
  }
}

/// A stage whose step has state.
@usableFromInline
final class StatefulStage<State>: Stage {
  /// Unchecked access is safe because events never overlap or nest (workload `chain`).
  @usableFromInline @exclusivity(unchecked) var state: State

  init(_ state: State, step: Step, next: Stage, onEnd: Ending?) {
    self.state = state
    super.init(next.subscription, step: step, next: next, onEnd: onEnd)
  }
}

/// The end of a chain, which calls a subscriber's handler.
final class HandlerStage: Stage {
  private let handler: OpaqueHandler

  init(_ subscription: Subscription, handler: OpaqueHandler, onEnd: @escaping Ending) {
    self.handler = handler
    let step = Step(opaque: { value, stage in stage.cast(to: HandlerStage.self).handler.call(value) })
    super.init(subscription, step: step, onEnd: onEnd)
  }
}

/// Takes the values of one input through a gate, to a stage that it shares with other inputs.
///
/// Disposing the input drops what it has queued there. Its ending is left to `onEnd`.
final class Inlet: Stage, GateTarget {
  let gate: Gate
  let valueType: Any.Type

  init(_ input: Subscription, gate: Gate, of type: Any.Type, to next: Stage, onEnd: Ending?) {
    self.gate = gate
    valueType = type
    let step = Step(opaque: { value, stage in
      let inlet = stage.cast(to: Inlet.self)
      inlet.gate.send(value, to: inlet)
    })
    super.init(input, step: step, next: next, onEnd: onEnd)
  }

  /// For an input that is a child of the next stage's subscription: releases its source at once,
  /// and passes the ending through the gate, behind its values.
  static var endInGate: Ending {
    { stage, error in
      let (input, next) = (stage.subscription, stage.next!)
      input.end()
      stage.cast(to: Inlet.self).gate.run {
        guard !input.isDisposed else { return }
        next.subscription.disposeChild(input)
        next.finish(error)
      }
    }
  }

  func deliver(_ value: borrowing OpaqueValue) {
    if !subscription.isDisposed { next!.send(value) }
  }
}
