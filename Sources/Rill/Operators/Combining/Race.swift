extension Signal {
  /// Follows whichever signal is first to send any event, and releases the others.
  ///
  /// ```text
  /// first   ---a--b|
  /// second  -1---2---|
  /// race    -1---2---|
  /// ```
  ///
  /// An error or completion can win, too. The signals are subscribed to in order, until one has
  /// won. With no signals it completes at once.
  @inlinable public static func race(_ signals: [Self]) -> Self {
    guard !signals.isEmpty else { return .empty }
    return Signal(source: { sink in
      let junction = Junction(sink.subscription)
      let inputs = signals.map { _ in junction.makeInput() }
      let contenders = Confined(inputs)
      for (index, signal) in signals.enumerated() {
        junction.start(signal, as: inputs[index]) { value in
          if !contenders.value.isEmpty {
            let all = exchange(&contenders.value, with: [])
            for loser in all.indices where loser != index { all[loser].dispose() }
          }
          sink.send(value)
        } onEnd: { failure in
          sink.finish(failure)
        }
      }
    })
  }
}

extension SignalSource {
  /// Follows this signal or `other`, whichever is first to send any event, and releases the loser.
  ///
  /// ```text
  /// source  ---a--b|
  /// other   -1---2---|
  /// race    -1---2---|
  /// ```
  ///
  /// An error or completion can win, too. This signal is subscribed to first.
  @inlinable public func race(with other: some SignalSource<Value, Failure>) -> Signal<
    Value, Failure
  > {
    .race([signal, other.signal])
  }
}
