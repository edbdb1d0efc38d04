extension SignalSource {
  /// Subscribes again after an error, at most `count` more times. Zero means never.
  ///
  /// ```text
  /// source    -a-#
  /// retry(1)  -a--a-#
  /// ```
  ///
  /// The last error is passed on, as is one that `shouldRetry` turns down. Values do not reset the
  /// count. Completion is passed on.
  @inlinable
  public func retry(
    _ count: Int, when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true }
  ) -> Signal<Value, Failure> {
    require(count >= 0, "retry: count must not be negative")
    guard count > 0 else { return signal }
    return recovering { [source = signal] error in
      shouldRetry(error) ? source.retry(count - 1, when: shouldRetry) : .error(error)
    }
  }

  /// Subscribes again after every error.
  ///
  /// ```text
  /// source          -a-#
  /// retryForever()  -a--a--a--a-
  /// ```
  ///
  /// Completion is passed on, as is an error that `shouldRetry` turns down. A source that always
  /// fails at once, as a failed subject does, keeps the thread busy until the subscription ends.
  @inlinable
  public func retryForever(when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true })
    -> Signal<Value, Failure>
  {
    recovering { [source = signal] error in
      shouldRetry(error) ? source.retryForever(when: shouldRetry) : .error(error)
    }
  }

  /// Subscribes again after an error, at most `count` more times, waiting longer each time.
  ///
  /// ```text
  /// source                 a#
  /// retry(2, backoff: 1s)  a-a--a#
  /// ```
  ///
  /// Each new attempt starts on `scheduler`. The last error is passed on at once, as is one that
  /// `shouldRetry` turns down. Values reset neither the count nor the wait. Completion is passed
  /// on. For no limit, pass `.max`.
  @inlinable
  public func retry(
    _ count: Int, backoff: Backoff, on scheduler: some Scheduler,
    when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true }
  ) -> Signal<Value, Failure> {
    require(count >= 0, "retry: count must not be negative")
    guard count > 0 else { return signal }
    return recovering { [source = signal] error in
      guard shouldRetry(error) else { return .error(error) }
      var backoff = backoff
      let wait = Signal<Void, Never>.timer(backoff.nextWait(), on: scheduler)
      return wait.setFailureType(to: Failure.self)
        .then(source.retry(count - 1, backoff: backoff, on: scheduler, when: shouldRetry))
    }
  }
}
