// What `ready()` is to a task, for the package's sources that are driven by callbacks.
extension Subscriber {
  /// Whether a source that can wait should call `whenReady` rather than send.
  package var isPaused: Bool { outlet.gate.isPaused }

  /// Runs `resume` once downstream has room. It does not run once the subscription has ended.
  package func whenReady(_ resume: @escaping @Sendable () -> Void) {
    outlet.subscription.whenReady(behind: outlet.gate, resume)
  }
}
