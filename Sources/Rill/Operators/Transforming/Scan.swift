extension SignalSource {
  /// Sends the running result of combining each value with the result before, from `initial`.
  ///
  /// ```text
  /// source      -1--2--3-|
  /// scan(0, +)  -1--3--6-|
  /// ```
  ///
  /// `initial` itself is not sent. An error or completion is passed on.
  @_disfavoredOverload @inlinable @inline(__always)
  public func scan<U>(_ initial: U, _ next: @escaping @Sendable (U, Value) -> U) -> Signal<
    U, Failure
  > {
    running(from: initial, next)
  }

  /// Sends a running count or total.
  ///
  /// This is `scan` for an `Int`. With it, the compiler knows the type of `scan(0)` at once, and
  /// checks a long chain of untyped closures after it in milliseconds.
  @inlinable @inline(__always)
  public func scan(_ initial: Int, _ next: @escaping @Sendable (Int, Value) -> Int) -> Signal<
    Int, Failure
  > {
    running(from: initial, next)
  }

  @inlinable @inline(__always)
  func running<U>(from initial: U, _ next: @escaping @Sendable (U, Value) -> U) -> Signal<
    U, Failure
  > {
    Signal(source: { [source = signal] sink in
      let state = RunningResult(running: initial, next: next, sink: sink.values)
      source.start(Sink(sink.subscription, onNext: { state.add($0) }, onEnd: sink.onEnd))
    })
  }
}

/// One subscription to `scan`. A closure that captures one object needs no allocation of its own
/// (workload `subscribe`).
@usableFromInline
final class RunningResult<Value, Result> {
  /// Safe: events never overlap or nest.
  @usableFromInline @exclusivity(unchecked) var running: Result
  @usableFromInline let next: (Result, Value) -> Result
  @usableFromInline let sink: ValueSink<Result>

  @inlinable @inline(__always) init(
    running: Result, next: @escaping (Result, Value) -> Result, sink: ValueSink<Result>
  ) {
    self.running = running
    self.next = next
    self.sink = sink
  }

  @inlinable @inline(__always) func add(_ value: Value) {
    let result = next(running, value)
    running = result
    sink.send(result)
  }
}
