extension SignalSource {
  /// Sends the result of `transform` for each value, and runs it on the main actor with `owner`.
  ///
  /// Events move there as they do for ``mapOnMain(_:)``. `owner` is held weakly, and the signal
  /// completes at the first value after it is gone.
  @MainActor public func map<Owner: AnyObject, U>(
    with owner: Owner, _ transform: @escaping @MainActor (Owner, Value) -> U
  ) -> Signal<U, Failure> {
    liftOnMain { [weak owner] sink, value in
      if let owner { sink.send(transform(owner, value)) } else { sink.finish() }
    }
  }

  /// `flatMap`, with a closure that runs on the main actor and is given `owner`.
  ///
  /// `owner` is held weakly. At the first value after it is gone, the signal completes at once.
  @MainActor public func flatMap<Owner: AnyObject, U>(
    with owner: Owner, maxConcurrent: Int = .max,
    _ make: @escaping @MainActor (Owner, Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    require(maxConcurrent > 0, "flatMap: maxConcurrent must be positive")
    return flattening(with: owner, make) { $0.merging(limit: maxConcurrent, $1) }
  }

  /// The same, for signals that can fail, from a source that cannot.
  @_disfavoredOverload @MainActor public func flatMap<Owner: AnyObject, U, F>(
    with owner: Owner, maxConcurrent: Int = .max,
    _ make: @escaping @MainActor (Owner, Value) -> Signal<U, F>
  ) -> Signal<U, F> where Failure == Never {
    setFailureType(to: F.self).flatMap(with: owner, maxConcurrent: maxConcurrent, make)
  }

  /// The same, for sources of any kind that cannot fail, such as properties.
  @_disfavoredOverload @MainActor public func flatMap<Owner: AnyObject, S: SignalSource>(
    with owner: Owner, maxConcurrent: Int = .max, _ make: @escaping @MainActor (Owner, Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Never {
    flatMap(with: owner, maxConcurrent: maxConcurrent) { owner, value -> Signal<S.Value, Failure> in
      make(owner, value).setFailureType(to: Failure.self)
    }
  }

  /// `flatMapLatest`, with a closure that runs on the main actor and is given `owner`.
  ///
  /// `owner` is held weakly. At the first value after it is gone, the signal completes at once.
  @MainActor public func flatMapLatest<Owner: AnyObject, U>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    flattening(with: owner, make) { $0.switching($1) }
  }

  /// The same, for signals that can fail, from a source that cannot.
  @_disfavoredOverload @MainActor public func flatMapLatest<Owner: AnyObject, U, F>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, F>
  ) -> Signal<U, F> where Failure == Never {
    setFailureType(to: F.self).flatMapLatest(with: owner, make)
  }

  /// The same, for sources of any kind that cannot fail, such as properties.
  @_disfavoredOverload @MainActor public func flatMapLatest<Owner: AnyObject, S: SignalSource>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Never {
    flatMapLatest(with: owner) { owner, value -> Signal<S.Value, Failure> in
      make(owner, value).setFailureType(to: Failure.self)
    }
  }

  /// `flatMapFirst`, with a closure that runs on the main actor and is given `owner`.
  ///
  /// `owner` is held weakly. At the first value after it is gone, the signal completes at once.
  @MainActor public func flatMapFirst<Owner: AnyObject, U>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    flattening(with: owner, make) { $0.excluding($1) }
  }

  /// The same, for signals that can fail, from a source that cannot.
  @_disfavoredOverload @MainActor public func flatMapFirst<Owner: AnyObject, U, F>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, F>
  ) -> Signal<U, F> where Failure == Never {
    setFailureType(to: F.self).flatMapFirst(with: owner, make)
  }

  /// The same, for sources of any kind that cannot fail, such as properties.
  @_disfavoredOverload @MainActor public func flatMapFirst<Owner: AnyObject, S: SignalSource>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Never {
    flatMapFirst(with: owner) { owner, value -> Signal<S.Value, Failure> in
      make(owner, value).setFailureType(to: Failure.self)
    }
  }

  /// `concatMap`, with a closure that runs on the main actor and is given `owner`.
  ///
  /// `owner` is held weakly. At the first value after it is gone, the signal completes at once.
  @MainActor public func concatMap<Owner: AnyObject, U>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    flattening(with: owner, make) { $0.merging(limit: 1, $1) }
  }

  /// The same, for signals that can fail, from a source that cannot.
  @_disfavoredOverload @MainActor public func concatMap<Owner: AnyObject, U, F>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, F>
  ) -> Signal<U, F> where Failure == Never {
    setFailureType(to: F.self).concatMap(with: owner, make)
  }

  /// The same, for sources of any kind that cannot fail, such as properties.
  @_disfavoredOverload @MainActor public func concatMap<Owner: AnyObject, S: SignalSource>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> S
  ) -> Signal<S.Value, Failure> where S.Failure == Never {
    concatMap(with: owner) { owner, value -> Signal<S.Value, Failure> in
      make(owner, value).setFailureType(to: Failure.self)
    }
  }

  private typealias Make<U: Sendable> = @Sendable (Value) -> Signal<U, Failure>

  @MainActor private func flattening<Owner: AnyObject, U>(
    with owner: Owner, _ make: @escaping @MainActor (Owner, Value) -> Signal<U, Failure>,
    by flatten:
      @escaping @Sendable (Signal<Value, Failure>, @escaping Make<U>) -> Signal<U, Failure>
  ) -> Signal<U, Failure> {
    // Nil in place of a value says that the owner is gone.
    let values = mapOnMain { [weak owner] in owner == nil ? nil : Optional.some($0) }
    let makeOnMain: @MainActor (Value) -> Signal<U, Failure> = { [weak owner] value in
      owner.map { make($0, value) } ?? .empty
    }
    // Safe: a flattening operator calls it where the value is, which is on the main actor.
    let transform = Unisolated.function(makeOnMain)
    return .deferred {
      let ownerIsGone = Subject<Void, Never>()
      let live = values.compactMap { value in
        if case .none = value { ownerIsGone.send() }
        return value
      }
      return flatten(live, transform).take(until: ownerIsGone)
    }
  }
}
