/// Where a source sends its events: the next operator, or the subscriber's handlers.
///
/// A sink has no gate. Its one sender never overlaps or nests calls, which is what makes the
/// unchecked `Sendable` safe, and lets `onNext` close over mutable state. `onEnd` always leads to
/// whoever made `subscription`, and that closes it before returning. So an operator that ends
/// early stops its source just by calling `finish`.
@usableFromInline
struct Sink<Value: Sendable, Failure: Error>: @unchecked Sendable {
  @usableFromInline let subscription: Subscription
  @usableFromInline let onNext: (Value) -> Void
  /// Takes nil for completion.
  @usableFromInline let onEnd: (Failure?) -> Void

  @inlinable @inline(__always)
  init(
    _ subscription: Subscription, onNext: @escaping (Value) -> Void,
    onEnd: @escaping (Failure?) -> Void
  ) {
    self.subscription = subscription
    self.onNext = onNext
    self.onEnd = onEnd
  }

  @inlinable @inline(__always) var isClosed: Bool { subscription.isClosed }

  @inlinable @inline(__always) func send(_ value: Value) {
    StackGuard.check()
    if !isClosed { onNext(value) }
  }

  /// The part that a step needs if it never ends the signal.
  @inlinable @inline(__always) var values: ValueSink<Value> { ValueSink(subscription, onNext) }

  /// Fails, or completes if `failure` is nil.
  @inlinable @inline(__always) func finish(_ failure: Failure? = nil) {
    StackGuard.check()
    if !isClosed { onEnd(failure) }
  }

  /// Sends a last value and completes.
  @inlinable @inline(__always) func finish(with value: Value) {
    send(value)
    finish()
  }

  /// This sink for a source that runs under `child`, a child of its subscription.
  ///
  /// A child closes only after its parent's clean-ups, so `onNext` cannot be handed over as it is.
  @inlinable @inline(__always)
  func under(_ child: Subscription, onEnd: @escaping (Failure?) -> Void) -> Sink {
    Sink(child, onNext: { send($0) }, onEnd: onEnd)
  }

  /// This sink for several senders at once. An ending takes effect when it has passed the gate.
  @inlinable func serialized(by gate: Gate) -> Sink {
    Sink(
      subscription,
      onNext: { value in
        guard gate.tryEnter() else { return gate.runContended { send(value) } }
        send(value)
        gate.leave()
      },
      onEnd: { failure in gate.run { finish(failure) } })
  }
}

/// A sink without its ending: one reference less to retain in each step (workload `subscribe`).
@usableFromInline
struct ValueSink<Value> {
  @usableFromInline let subscription: Subscription
  @usableFromInline let onNext: (Value) -> Void

  @inlinable @inline(__always)
  init(_ subscription: Subscription, _ onNext: @escaping (Value) -> Void) {
    self.subscription = subscription
    self.onNext = onNext
  }

  @inlinable @inline(__always) func send(_ value: Value) {
    StackGuard.check()
    if !subscription.isClosed { onNext(value) }
  }
}
