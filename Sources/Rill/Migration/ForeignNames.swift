// Names from ReactiveObjC, RxSwift, ReactiveSwift and Combine. None can be called: each is here
// so that the compiler names Rill's operator.
extension SignalSource {
  /// Use `flatMap`.
  @available(*, unavailable, renamed: "flatMap")
  public func flattenMap<S: SignalSource>(_ transform: (Value) -> S) -> Signal<S.Value, Failure> {
    fatalError()
  }

  /// Use `subscribe`.
  @available(*, unavailable, renamed: "subscribe(onNext:)")
  @discardableResult public func sink(receiveValue: (Value) -> Void) -> any Disposable {
    fatalError()
  }

  /// Use `subscribe`.
  @available(*, unavailable, message: "use subscribe(onNext:onError:onCompleted:)")
  @discardableResult public func sink(
    receiveCompletion: (Event<Value, Failure>) -> Void, receiveValue: (Value) -> Void
  ) -> any Disposable { fatalError() }

  /// Use `deliver(on:)`.
  @available(*, unavailable, renamed: "deliver(on:)")
  public func observeOn(_ scheduler: some Scheduler) -> Signal<Value, Failure> { fatalError() }

  /// Use `deliver(on:)`.
  @available(*, unavailable, renamed: "deliver(on:)")
  public func observe(on scheduler: some Scheduler) -> Signal<Value, Failure> { fatalError() }

  /// Use `deliver(on:)`.
  @available(*, unavailable, renamed: "deliver(on:)")
  public func receive(on scheduler: some Scheduler) -> Signal<Value, Failure> { fatalError() }

  /// Use `deliver(on:)`.
  @_disfavoredOverload
  @available(*, unavailable, message: "use deliver(on: .main) or deliver(on: .queue(queue))")
  public func receive(on queue: AnyObject) -> Signal<Value, Failure> { fatalError() }

  /// Use `distinctUntilChanged()`.
  @available(*, unavailable, renamed: "distinctUntilChanged()")
  public func removeDuplicates() -> Signal<Value, Failure> { fatalError() }

  /// Use `distinctUntilChanged()`.
  @available(*, unavailable, renamed: "distinctUntilChanged()")
  public func skipRepeats() -> Signal<Value, Failure> { fatalError() }

  /// Use `debounce(_:on:)` or `throttle(_:latest:on:)`.
  @available(
    *, unavailable,
    message: "use debounce to wait for quiet, or throttle(_:latest:on:) to limit the rate"
  )
  public func throttle(_ interval: Duration, on scheduler: some Scheduler) -> Signal<Value, Failure>
  {
    fatalError()
  }

  /// Use `take(_:)`.
  @available(*, unavailable, renamed: "take(_:)")
  public func prefix(_ count: Int) -> Signal<Value, Failure> { fatalError() }

  /// Use `skip(_:)`.
  @available(*, unavailable, renamed: "skip(_:)")
  public func dropFirst(_ count: Int = 1) -> Signal<Value, Failure> { fatalError() }

  /// Use `startWith(_:)`.
  @available(*, unavailable, renamed: "startWith(_:)")
  public func prepend(_ value: Value) -> Signal<Value, Failure> { fatalError() }

  /// Use `withLatest(from:)`.
  @available(*, unavailable, renamed: "withLatest(from:)")
  public func withLatestFrom<S: SignalSource>(_ other: S) -> Signal<(Value, S.Value), Failure> {
    fatalError()
  }

  /// Use `signal`.
  @available(*, unavailable, message: "every operator gives a Signal; for a subject, use .signal")
  public func eraseToAnyPublisher() -> Signal<Value, Failure> { fatalError() }

  /// Use `signal`.
  @available(*, unavailable, message: "every operator gives a Signal; for a subject, use .signal")
  public func asObservable() -> Signal<Value, Failure> { fatalError() }
}

extension Disposable {
  /// Use `dispose(with:)`.
  @available(*, unavailable, renamed: "dispose(with:)")
  public func disposed(by lifetime: Lifetime) { fatalError() }
}
