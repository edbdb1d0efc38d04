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
  public func retry(
    _ count: Int, when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true }
  ) -> Signal<Value, Failure> {
    require(count >= 0, "retry: count must not be negative")
    guard count > 0 else { return signal }
    return retrying(from: count) { left, error in
      left -= 1
      return left >= 0 && shouldRetry(error) ? .just(()) : nil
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
  public func retryForever(when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true })
    -> Signal<Value, Failure>
  {
    retrying(from: ()) { _, error in shouldRetry(error) ? .just(()) : nil }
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
  public func retry(
    _ count: Int, backoff: Backoff, on scheduler: some Scheduler,
    when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true }
  ) -> Signal<Value, Failure> {
    require(count >= 0, "retry: count must not be negative")
    guard count > 0 else { return signal }
    return retrying(from: (left: count, backoff: backoff)) { state, error in
      state.left -= 1
      guard state.left >= 0 && shouldRetry(error) else { return nil }
      return .timer(state.backoff.nextWait(), on: scheduler)
    }
  }

  /// Subscribes again after every error, waiting longer each time, until a value starts the waits
  /// afresh. This is the one for a connection that has to stay up.
  ///
  /// ```text
  /// attempts                   #-#---a#-#
  /// retryForever(backoff: 2s)  ------a---
  /// ```
  ///
  /// Each new attempt starts on `scheduler`. Completion is passed on, as is an error that
  /// `shouldRetry` turns down.
  public func retryForever(
    backoff: Backoff, on scheduler: some Scheduler,
    when shouldRetry: @escaping @Sendable (Failure) -> Bool = { _ in true }
  ) -> Signal<Value, Failure> {
    retrying(from: backoff, afreshAfterValue: true) { backoff, error in
      shouldRetry(error) ? .timer(backoff.nextWait(), on: scheduler) : nil
    }
  }

  /// Subscribes again after an error, once the time that `wait` returns has passed. Nil gives up.
  ///
  /// ```swift
  /// request.retry(on: .main) { error, attempt in attempt <= 3 ? error.retryAfter : nil }
  /// ```
  ///
  /// `attempt` counts the errors since the last value, from 1. Each new attempt starts on
  /// `scheduler`. Completion is passed on.
  public func retry(
    on scheduler: some Scheduler,
    after wait: @escaping @Sendable (Failure, _ attempt: Int) -> Duration?
  ) -> Signal<Value, Failure> {
    retrying(from: 0, afreshAfterValue: true) { attempt, error in
      if attempt < .max { attempt += 1 }
      return wait(error, attempt).map { .timer($0, on: scheduler) }
    }
  }

  /// After each error, `wait` gives the signal to wait for before the next attempt, or nil to fail.
  private func retrying<State: Sendable>(
    from initial: State, afreshAfterValue: Bool = false,
    _ wait: @escaping @Sendable (inout State, Failure) -> Signal<Void, Never>?
  ) -> Signal<Value, Failure> {
    let first = signal.attempt(initial, afterValue: afreshAfterValue ? initial : nil, wait)
    return Signal(plan: .asSubscriber(first.raw))
  }
}

extension Signal {
  fileprivate func attempt<State: Sendable>(
    _ state: State, afterValue fresh: State?,
    _ wait: @escaping @Sendable (inout State, Failure) -> Signal<Void, Never>?
  ) -> Signal {
    @Sendable func next(after error: Failure, _ state: State) -> Result<Signal, Failure> {
      var state = state
      guard let pause = wait(&state, error) else { return .failure(error) }
      return .success(Signal(plan: .after(pause.raw, attempt(state, afterValue: fresh, wait).raw)))
    }
    guard let fresh else { return rescued { next(after: $0, state) } }
    return .deferred {
      // Safe: the error comes after the values of the same subscription.
      let hadValue = Transfer(Confined(false))
      return doOnNext { _ in hadValue.value.value = true }
        .rescued { next(after: $0, hadValue.value.value ? fresh : state) }
    }
  }
}
