extension SignalSource {
  /// Fails with what `transform` makes of the source's error.
  ///
  /// ```text
  /// source    -a--#   with e
  /// mapError  -a--#   with transform(e)
  /// ```
  ///
  /// Values and completion are passed on.
  @inlinable
  public func mapError<F>(_ transform: @escaping @Sendable (Failure) -> F) -> Signal<Value, F> {
    let source = signal
    return source.rescuingInPlan { .failure(transform($0)) }
      ?? source.liftEnding { failure, sink in sink.finish(failure.map(transform)) }
  }

  /// Sends `value` and completes, in place of an error.
  ///
  /// ```text
  /// source                 -a--#
  /// replaceError(with: x)  -a--(x|)
  /// ```
  ///
  /// Values and completion are passed on.
  @inlinable public func replaceError(with value: Value) -> Signal<Value, Never> {
    liftEnding { failure, sink in
      if failure != nil { sink.send(value) }
      sink.finish()
    }
  }
}

extension SignalSource where Failure == Never {
  /// Gives a signal that cannot fail a failure type, so that it can meet one that can.
  ///
  /// ```text
  /// source               -a--b-|
  /// setFailureType(to:)  -a--b-|
  /// ```
  ///
  /// Every event is passed on unchanged.
  @inlinable public func setFailureType<F: Error>(to type: F.Type) -> Signal<Value, F> {
    let source = signal
    // Safe: the two types are one.
    if F.self == Never.self { return source as! Signal<Value, F> }
    if case .just(let value) = source.storage { return Signal(storage: .just(value)) }
    return source.liftEnding { _, sink in sink.finish() }
  }
}
