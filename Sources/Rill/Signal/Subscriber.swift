/// What a producer holds to send events to one subscription. Safe from any thread.
///
/// Events that are sent during a delivery, from that thread or another, are queued and delivered
/// next. Events that are sent after the subscription has ended are ignored.
public struct Subscriber<Value: Sendable, Failure: Error>: EventReceiver, Feedable {
  /// Safe: `sink` belongs to the owner of `gate`.
  @usableFromInline
  final class Outlet: @unchecked Sendable {
    @usableFromInline let gate: Gate
    @usableFromInline let subscription: Subscription
    /// Dropped when the subscription closes, since the producer may keep its subscriber.
    @usableFromInline @exclusivity(unchecked) var sink: Sink<Value, Failure>?

    @inlinable init(_ sink: Sink<Value, Failure>) {
      gate = Gate(downstream: sink.subscription.valve)
      subscription = sink.subscription
      self.sink = sink
    }
  }

  @usableFromInline let outlet: Outlet

  @inlinable init(_ sink: Sink<Value, Failure>) {
    outlet = Outlet(sink)
    sink.subscription.onClose { [weak outlet] in
      guard let outlet else { return }
      outlet.gate.tidy(outlet) { $0.sink.take() }
    }
  }

  /// Sends a value.
  @inlinable public func send(_ value: Value) {
    guard outlet.gate.tryEnter() else {
      if !isDisposed { outlet.gate.runContended { outlet.sink?.send(value) } }
      return
    }
    outlet.sink?.send(value)
    outlet.gate.leave()
  }

  /// Ends the subscription with an error.
  @inlinable public func fail(_ error: Failure) { outlet.gate.run { outlet.sink?.finish(error) } }

  /// Ends the subscription without an error.
  @inlinable public func complete() { outlet.gate.run { outlet.sink?.finish() } }

  /// Whether the subscription has ended. A producer that loops checks this to know when to stop.
  @inlinable public var isDisposed: Bool { outlet.subscription.isClosed }

  /// Runs `cleanUp` once, when the subscription ends for any reason, or now if it has ended.
  @inlinable public func onDispose(_ cleanUp: @escaping @Sendable () -> Void) {
    outlet.subscription.onClose(cleanUp)
  }

  /// Returns when downstream has room, the subscription has ended, or the task is cancelled.
  ///
  /// A producer that awaits this before each value keeps every queue below it bounded.
  public nonisolated(nonsending) func ready() async {
    await outlet.subscription.ready(behind: outlet.gate)
  }

  @usableFromInline func makeFeed() -> Subscription {
    outlet.subscription.makeDependent(valve: outlet.gate)
  }
}
