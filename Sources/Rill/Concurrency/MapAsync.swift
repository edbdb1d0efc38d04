extension SignalSource {
  /// Transforms each value in a task, `maxConcurrent` at a time, and sends the results in order.
  ///
  /// ```text
  /// source                      -a-b-c|
  /// task for a                   -----A
  /// task for b                     -B
  /// task for c                        --C
  /// mapAsync(maxConcurrent: 2)  ------(AB)(C|)
  /// ```
  ///
  /// A result that waits for an earlier one keeps its place among the `maxConcurrent`. Further
  /// values wait their turn, and the source is asked to pause when many do. Completes after the last
  /// result. An error, from the source or a task, is passed on at once and cancels the tasks.
  @inlinable public func mapAsync<U>(
    maxConcurrent: Int = 1, _ transform: @escaping @Sendable (Value) async throws(Failure) -> U
  ) -> Signal<U, Failure> {
    mappingInOrder(limit: maxConcurrent, transform)
  }

  /// Transforms each value in a task, in order, with a transform that may throw any error.
  @_disfavoredOverload @inlinable public func mapAsync<U>(
    maxConcurrent: Int = 1, _ transform: @escaping @Sendable (Value) async throws -> U
  ) -> Signal<U, any Error> {
    mapError { $0 as any Error }.mappingInOrder(limit: maxConcurrent, transform)
  }
}

extension SignalSource where Failure == Never {
  /// Transforms each value in a task, in order. The result fails with what the transform throws.
  @inlinable public func mapAsync<U, E>(
    maxConcurrent: Int = 1, _ transform: @escaping @Sendable (Value) async throws(E) -> U
  ) -> Signal<U, E> {
    setFailureType(to: E.self).mappingInOrder(limit: maxConcurrent, transform)
  }

  /// Transforms each value in a task, in order, where nothing can fail.
  @inlinable public func mapAsync<U>(
    maxConcurrent: Int = 1, _ transform: @escaping @Sendable (Value) async -> U
  ) -> Signal<U, Never> {
    mappingInOrder(limit: maxConcurrent, transform)
  }
}

extension SignalSource {
  @inlinable func mappingInOrder<U>(
    limit: Int, _ transform: @escaping @Sendable (Value) async throws(Failure) -> U
  ) -> Signal<U, Failure> {
    require(limit > 0, "mapAsync: maxConcurrent must be positive")
    return Signal(source: { [source = signal] sink in
      let mapper = OrderedMapper(sink, limit: limit, transform)
      mapper.junction.start(source, as: mapper.junction.makeInput(valve: mapper.valve)) { value in
        mapper.waiting.append(value)
        mapper.advance()
      } onEnd: { failure in
        if let failure { return sink.finish(failure) }
        mapper.isSourceDone = true
        mapper.advance()
      }
    })
  }
}

/// One subscription of `mapAsync`. Its state belongs to the junction's gate.
@usableFromInline
final class OrderedMapper<Input: Sendable, Output: Sendable, Failure: Error> {
  @usableFromInline let junction: Junction
  @usableFromInline let valve: Valve
  @usableFromInline let output: Sink<Output, Failure>
  @usableFromInline let limit: Int
  @usableFromInline let transform: @Sendable (Input) async throws(Failure) -> Output
  @usableFromInline var waiting = RingBuffer<Input>()
  /// A place for each result that has been started and not yet sent, oldest first.
  @usableFromInline var results = RingBuffer<Confined<Output?>>()
  @usableFromInline var isSourceDone = false

  @inlinable init(
    _ output: Sink<Output, Failure>, limit: Int,
    _ transform: @escaping @Sendable (Input) async throws(Failure) -> Output
  ) {
    junction = Junction(output.subscription)
    valve = Valve(downstream: junction.gate)
    self.output = output
    self.limit = limit
    self.transform = transform
  }

  @inlinable func advance() {
    while let result = results.first?.value {
      _ = results.popFirst()
      output.send(result)
    }
    while results.count < limit, let input = waiting.popFirst() { start(input) }
    if isSourceDone && results.isEmpty { return output.finish() }
    if waiting.count >= Valve.highWaterMark {
      valve.setClosed(true)
    } else if valve.isClosed && waiting.count <= Valve.highWaterMark / 4 {
      valve.setClosed(false)
      junction.gate.afterLeaving(valve.wake)
    }
  }

  /// A task sends nothing before `start` returns, so it is safe to subscribe to in the gate.
  @inlinable func start(_ input: Input) {
    let place = Confined<Output?>(nil)
    results.append(place)
    let work = Signal<Output, Failure>.task { [transform] () async throws(Failure) in
      try await transform(input)
    }
    junction.start(work) { [self] result in
      place.value = result
      advance()
    } onEnd: { [output] failure in
      if let failure { output.finish(failure) }
    }
  }
}
