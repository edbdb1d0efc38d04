extension SignalSource {
  /// Subscribes to the signal that `transform` makes of each value, and merges their values.
  ///
  /// ```text
  /// source   -a---b|
  /// for a     -1----2|
  /// for b         -3---4|
  /// flatMap  --1---32--4|
  /// ```
  ///
  /// With `maxConcurrent` signals running, further ones wait their turn, and the source is asked
  /// to pause when many do. Completes when the source and every inner signal have. An error is passed on
  /// at once, but with a limit, the source's error waits for the signals that came before it. With
  /// none, it waits only for synchronous ones that have paused.
  public func flatMap<U>(
    maxConcurrent: Int = .max, _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    merging(limit: maxConcurrent, transform)
  }

  func merging<U>(
    limit: Int, _ transform: @escaping @Sendable (Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    require(limit > 0, "flatMap: maxConcurrent must be positive")
    let source = signal
    guard limit != .max, !source.raw.traits.contains(.isSingle) else {
      return source.spawning(transform)
    }
    return source.flattened(limit == 1 ? "concatMap" : "flatMap", limit: limit) {
      $1.enqueue(transform($0).raw)
    }
  }
}

extension Signal {
  /// Runs all inner signals side by side, as a plan, so that recursion through it stays flat.
  ///
  /// With at most one value, every way of flattening comes to this.
  func spawning<U>(_ transform: @escaping @Sendable (Value) -> Signal<U, Failure>) -> Signal<
    U, Failure
  > {
    guard raw.isJust else {
      let step = Step { (value: Value, stage) in
        stage.as(Leaf.self) { $0.spawn(transform(value).raw) }
      }
      return Signal<U, Failure>(plan: .flatMap(raw, step))
    }
    return .deferred {
      let inner = Confined<Signal<U, Failure>?>(nil)
      start(Sink(Subscription(), onNext: { inner.value = transform($0) }, onEnd: { _ in }))
      return inner.value!
    }
  }
}
