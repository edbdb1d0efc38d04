/// What an operator written with `transform` sends its results to.
///
/// It is valid only during the call that it is passed to, and the compiler sees to that.
public struct Emitter<Value: Sendable, Failure: Error>: ~Copyable {
  @usableFromInline let sink: Sink<Value, Failure>

  @inlinable init(_ sink: Sink<Value, Failure>) { self.sink = sink }

  /// Sends a value downstream.
  @inlinable public func send(_ value: Value) { sink.send(value) }

  /// Ends the signal with an error, and releases the source.
  @inlinable public func fail(_ error: Failure) { sink.finish(error) }

  /// Completes the signal, and releases the source.
  @inlinable public func complete() { sink.finish() }

  /// Whether the subscription has ended. An operator that sends in a loop checks this.
  @inlinable public var isDisposed: Bool { sink.isClosed }
}

@available(*, unavailable)
extension Emitter: Sendable {}

/// The state of one subscription to a `transform`, and its one emitter.
@usableFromInline
final class EmittingStage<State, Value: Sendable, Failure: Error> {
  /// Safe: events never overlap or nest.
  @usableFromInline @exclusivity(unchecked) var state: State
  @usableFromInline let emitter: Emitter<Value, Failure>

  /// Swift 6.3's optimiser crashes when it inlines the making of an emitter from a borrowed sink.
  @inlinable @inline(never) init(_ state: State, _ sink: Sink<Value, Failure>) {
    self.state = state
    emitter = Emitter(sink)
  }
}

extension SignalSource {
  /// Writes an operator of your own, with state that belongs to each subscription.
  ///
  /// ```swift
  /// extension SignalSource {
  ///   func everyOther() -> Signal<Value, Failure> {
  ///     transform(state: false) { skips, value, output in
  ///       if !skips { output.send(value) }
  ///       skips.toggle()
  ///     }
  ///   }
  /// }
  /// ```
  ///
  /// An error is passed on at once. Completion is passed on after `onCompleted`.
  ///
  /// - Parameters:
  ///   - type: The type of the results, where the context does not give it.
  ///   - state: The initial state. It is evaluated for each subscription and needs no lock.
  ///   - onNext: Sends any number of results for a value, and may end the signal.
  ///   - onCompleted: Sends what is left when the source completes.
  /// - Returns: A signal of what the closures send.
  @inlinable
  public func transform<State, U>(
    to type: U.Type = U.self, state: @autoclosure @escaping @Sendable () -> State,
    onNext: @escaping @Sendable (inout State, Value, borrowing Emitter<U, Failure>) -> Void,
    onCompleted: @escaping @Sendable (inout State, borrowing Emitter<U, Failure>) -> Void = {
      _, _ in
    }
  ) -> Signal<U, Failure> {
    Signal(source: { [source = signal] sink in
      let stage = EmittingStage(state(), sink)
      source.start(
        Sink(sink.subscription) { value in
          onNext(&stage.state, value, stage.emitter)
        } onEnd: { failure in
          if failure == nil { onCompleted(&stage.state, stage.emitter) }
          stage.emitter.sink.finish(failure)
        })
    })
  }
}
