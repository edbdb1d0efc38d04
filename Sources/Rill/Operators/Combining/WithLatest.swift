extension SignalSource {
  /// Sends each value with the latest of `other`, and drops those that come before it has one.
  ///
  /// ```text
  /// source             -a---b----c-|
  /// other              ---1----2|
  /// withLatest(from:)  -----b1---c2|
  /// ```
  ///
  /// `other` is subscribed to first, and its last value stays when it completes. Completes with the
  /// source. An error from either is passed on at once.
  public func withLatest<U>(from other: some SignalSource<U, Failure>) -> Signal<
    (Value, U), Failure
  > {
    Signal(source: { [source = signal, other = other.signal] sink in
      let junction = Junction(sink.subscription)
      let latest = Confined<U?>(nil)
      other.start(
        junction.sink(for: junction.makeSteeringInput()) { value in
          latest.value = .some(value)
        } onEnd: { failure in
          if let failure { sink.finish(failure) }
        })
      let pairing: Sink<Value, Failure> = sink.receiving { value in
        if let partner = latest.value { sink.send((value, partner)) }
      }
      source.start(junction.sink(to: pairing))
    })
  }

  /// Sends each value with the latest of a signal that cannot fail, such as a property.
  @_disfavoredOverload
  public func withLatest<U>(from other: some SignalSource<U, Never>) -> Signal<(Value, U), Failure>
  {
    withLatest(from: other.setFailureType(to: Failure.self))
  }

  /// Sends each value of this signal, which cannot fail, with the latest of one that can.
  @_disfavoredOverload
  public func withLatest<U, F>(from other: some SignalSource<U, F>) -> Signal<(Value, U), F>
  where Failure == Never {
    setFailureType(to: F.self).withLatest(from: other)
  }

  /// Sends `combine` of each value and the latest of `other`, once that has one.
  public func withLatest<Other, U>(
    from other: some SignalSource<Other, Failure>,
    _ combine: @escaping @Sendable (Value, Other) -> U
  ) -> Signal<U, Failure> {
    withLatest(from: other).map(combine)
  }

  /// Sends `combine` of each value and the latest of a signal that cannot fail.
  @_disfavoredOverload public func withLatest<Other, U>(
    from other: some SignalSource<Other, Never>, _ combine: @escaping @Sendable (Value, Other) -> U
  ) -> Signal<U, Failure> {
    withLatest(from: other).map(combine)
  }

  /// Sends `combine` of each value of this signal, which cannot fail, and the latest of one that can.
  @_disfavoredOverload public func withLatest<Other, F, U>(
    from other: some SignalSource<Other, F>, _ combine: @escaping @Sendable (Value, Other) -> U
  ) -> Signal<U, F> where Failure == Never {
    withLatest(from: other).map(combine)
  }
}
