extension SignalSource {
  /// Sends each value, and then treats the values of the signal that `transform` makes of it alike.
  ///
  /// ```text
  /// source                                       -1|
  /// expand { $0 < 4 ? later($0 * 2) : .empty }   -1--2--(4|)
  /// ```
  ///
  /// This walks a tree, or pages through results, to any depth. Signals start in the order they
  /// were made, at most `maxConcurrent` at a time, so synchronous ones are walked breadth first.
  /// Completes when the source and every inner signal have. An error is passed on at once.
  @inlinable
  public func expand(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> Signal<Value, Failure>
  ) -> Signal<Value, Failure> {
    require(maxConcurrent > 0, "expand: maxConcurrent must be positive")
    return Signal(source: { [source = signal] sink in
      let flattener = Flattener(sink, limit: maxConcurrent)
      source.start(flattener.makeOuter { flattener.expand($0, by: transform) })
    })
  }
}

extension Flattener {
  @inlinable func expand(_ value: Value, by transform: @escaping @Sendable (Value) -> Inner) {
    output.send(value)
    guard !output.isClosed else { return }
    let inner = transform(value)
    // Weak, since the signal may wait in this flattener's own queue. Safe: it has a lock and a gate.
    let owner = Transfer({ [weak self] in self })
    enqueue(
      Signal(source: { sink in
        guard let flattener = owner.value() else { return }
        let input = Sink(
          sink.subscription, onNext: { flattener.expand($0, by: transform) }, onEnd: sink.onEnd)
        // Inner signals feed each other, so pausing the outer one would not slow them.
        guard flattener.pace.mustWait(behind: flattener.gate) else { return inner.start(input) }
        sink.subscription.whenReady { inner.start(input) }
      }))
  }
}
