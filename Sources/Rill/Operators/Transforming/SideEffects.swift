extension SignalSource {
  /// Calls `action` for each subscription, just before the source is subscribed to.
  ///
  /// ```text
  /// source  -a--b-|
  /// action  ^
  /// ```
  ///
  /// Every event is passed on unchanged.
  public func doOnSubscribe(_ action: @escaping @Sendable () -> Void) -> Signal<Value, Failure> {
    .deferred { [source = signal] in
      action()
      return source
    }
  }

  /// Calls `action` with each value, just before passing it on.
  ///
  /// ```text
  /// source  -a--b-|
  /// action   ^  ^
  /// ```
  ///
  /// An error or completion is passed on.
  public func doOnNext(_ action: @escaping @Sendable (Value) -> Void) -> Signal<Value, Failure> {
    map { value in
      action(value)
      return value
    }
  }

  /// Calls `action` with the source's error, just before passing it on.
  ///
  /// ```text
  /// source  -a--b-#
  /// action        ^
  /// ```
  ///
  /// Completion is passed on without a call.
  public func doOnError(_ action: @escaping @Sendable (Failure) -> Void) -> Signal<Value, Failure> {
    mapError { error in
      action(error)
      return error
    }
  }

  /// Calls `action` when the source completes, just before passing that on.
  ///
  /// ```text
  /// source  -a--b-|
  /// action        ^
  /// ```
  ///
  /// An error is passed on without a call. Nor is there one when an operator downstream ends early.
  public func doOnCompleted(_ action: @escaping @Sendable () -> Void) -> Signal<Value, Failure> {
    liftEnding { failure, sink in
      if failure == nil { action() }
      sink.finish(failure)
    }
  }

  /// Calls `action` once when the subscription ends: by completion, an error or disposal.
  ///
  /// ```text
  /// source  -a--b-|
  /// action        ^
  /// ```
  ///
  /// Every event is passed on unchanged. The call comes as the source is released, and so before
  /// the subscriber's handler for the ending.
  public func doOnDispose(_ action: @escaping @Sendable () -> Void) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] sink in
      sink.subscription.addCleanUp(action)
      source.start(sink)
    })
  }
}

extension Signal {
  /// Acquires a resource for each subscription, and releases it when the subscription ends.
  ///
  /// ```text
  /// body(resource)  -a--b-|
  /// using           -a--b-|
  ///          acquire^     ^release
  /// ```
  ///
  /// An error or completion is passed on. If `acquire` throws, the signal fails and there is
  /// nothing to release. Otherwise `release` runs once, however the subscription ends: after the
  /// signal's own clean-up, and not while that signal is still inside `subscribe`. It also runs if
  /// the subscription is freed because nothing can send to it or dispose it any more.
  public static func using<Resource: Sendable>(
    _ acquire: @escaping @Sendable () throws(Failure) -> Resource,
    release: @escaping @Sendable (Resource) -> Void,
    _ body: @escaping @Sendable (Resource) -> Self
  ) -> Self {
    Signal(source: { sink in
      do throws(Failure) {
        let resource = try acquire()
        // A child, so that even the clean-ups that it adds later come before the release.
        let input = sink.subscription.makeChild().subscription
        body(resource).start(sink.under(input))
        sink.subscription.addCleanUp(DeinitAction { release(resource) }.run)
      } catch {
        sink.finish(error)
      }
    })
  }
}
