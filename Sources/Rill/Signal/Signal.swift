/// A recipe for a stream of values that ends, if it ever does, with completion or an error.
///
/// A signal is cold: each subscription starts the work anew, with state of its own, on the calling
/// thread. To share one run among subscribers, use `share(replay:)` or a subject.
public struct Signal<Value: Sendable, Failure: Error>: SignalSource {
  /// Safe: it never changes, and holds only `Sendable` values and closures.
  @usableFromInline
  enum Storage: @unchecked Sendable {
    case source(@Sendable (Sink<Value, Failure>) -> Void)
    /// Kept apart so that `flatMap` and `concat` can send the value without subscribing.
    indirect case just(Value)
    /// Kept as data so that `PlanRunner` can run any depth of it in a loop.
    case plan(FlatBox<Plan<Value, Failure>>)
  }

  #if DEBUG
    @usableFromInline let tripwire = StackGuard.Tripwire()
  #endif
  @usableFromInline let storage: Storage

  @inlinable @inline(__always) init(storage: Storage) { self.storage = storage }

  /// A signal whose source keeps to the rules of `Sink` by itself.
  @inlinable @inline(__always)
  init(source: @escaping @Sendable (Sink<Value, Failure>) -> Void) { storage = .source(source) }

  @inlinable init(plan: Plan<Value, Failure>) { storage = .plan(FlatBox(plan)) }

  /// Makes a signal that calls `start` once for each subscription.
  ///
  /// ```swift
  /// Signal<Int, Never> { subscriber in
  ///   let token = sensor.listen { subscriber.send($0) }
  ///   subscriber.onDispose { token.cancel() }
  /// }
  /// ```
  @inlinable public init(_ start: @escaping @Sendable (Subscriber<Value, Failure>) -> Void) {
    self.init(source: { start(Subscriber($0)) })
  }

  /// The signal itself.
  @inlinable public var signal: Signal<Value, Failure> { self }

  /// Starts the work, unless the subscription is over already.
  @inlinable @inline(__always) func start(_ sink: Sink<Value, Failure>) {
    StackGuard.check()
    guard !sink.isClosed else { return }
    if case .source(let source) = storage { source(sink) } else { startData(sink) }
  }

  @inlinable @inline(never) func startData(_ sink: Sink<Value, Failure>) {
    if case .just(let value) = storage { return sink.finish(with: value) }
    PlanRunner(sink).run(.start(self, then: nil))
  }
}
