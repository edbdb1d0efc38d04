extension SignalSource {
  /// Sends the last `count` values when the source completes.
  ///
  /// ```text
  /// source       -a--b--c-|
  /// takeLast(2)  ---------(bc|)
  /// ```
  ///
  /// An error is passed on at once, and discards them.
  @inlinable public func takeLast(_ count: Int) -> Signal<Value, Failure> {
    require(count >= 0, "takeLast: count must not be negative")
    guard count > 0 else { return ignoreValues() }
    return Signal(
      plan: .relay { [source = signal] sink, become in
        let kept = Confined(RingBuffer<Value>())
        source.start(
          Sink(sink.subscription) { value in
            if kept.value.count == count { _ = kept.value.popFirst() }
            kept.value.append(value)
          } onEnd: { failure in
            if let failure { sink.finish(failure) } else { become(.from(kept.value.takeAll())) }
          })
      })
  }
}
