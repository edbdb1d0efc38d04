/// A recipe for a stream of values that ends, if it ever does, with completion or an error.
///
/// A signal is cold: each subscription starts the work anew, with state of its own, on the calling
/// thread. To share one run among subscribers, use `share(replay:)` or a subject.
public struct Signal<Value: Sendable, Failure: Error>: SignalSource {
  @usableFromInline let raw: RawSignal

  @inlinable @_transparent init(raw: RawSignal) { self.raw = raw }

  /// A signal whose source keeps to the rules of `Stage` by itself.
  @inlinable @inline(__always)
  init(source: @escaping @Sendable (Sink<Value, Failure>) -> Void) {
    raw = RawSignal { source(Sink($0)) }
  }

  init(plan: Plan.Kind) { raw = RawSignal(Plan(plan, of: Value.self)) }

  /// Makes a signal that calls `start` once for each subscription.
  ///
  /// ```swift
  /// Signal<Int, Never> { subscriber in
  ///   let token = sensor.listen { subscriber.send($0) }
  ///   subscriber.onDispose { token.cancel() }
  /// }
  /// ```
  public init(_ start: @escaping @Sendable (Subscriber<Value, Failure>) -> Void) {
    self.init(source: { sink in
      sink.subscription.valve?.mark(.listens)
      start(Subscriber(sink))
    })
  }

  /// A signal whose events all come from work that `start` begins, such as a request. Nothing is
  /// missed if that begins later, so a loop of them may wait for a slow consumer.
  package static func ownWork(_ start: @escaping @Sendable (Subscriber<Value, Failure>) -> Void)
    -> Self
  {
    Signal(source: { start(Subscriber($0)) })
  }

  /// The signal itself.
  @inlinable public var signal: Signal<Value, Failure> { self }

  /// Starts the work, unless the subscription is over already.
  @inline(__always) func start(_ sink: Sink<Value, Failure>) { raw.start(sink.stage) }
}
