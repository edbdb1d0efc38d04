extension Signal {
  /// Wraps the events of a control: `start`, and the clean-up it returns, run on the main actor.
  ///
  /// ```swift
  /// Signal<Void, Never>.onMain { subscriber in
  ///   let token = button.addHandler { subscriber.send() }
  ///   return { button.removeHandler(token) }
  /// }
  /// ```
  ///
  /// Each runs at once if the subscription is made, or ended, on the main actor, and is queued
  /// there otherwise. If the subscription ends before its turn, neither runs.
  @MainActor public static func onMain(
    _ start: @escaping @MainActor (Subscriber<Value, Failure>) -> @MainActor () -> Void
  ) -> Self {
    Signal { subscriber in
      runOnMain {
        guard !subscriber.isDisposed else { return }
        let cleanUp = start(subscriber)
        subscriber.onDispose { runOnMain(cleanUp) }
      }
    }
  }
}
