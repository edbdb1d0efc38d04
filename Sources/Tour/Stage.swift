import Rill

/// What a script needs: time, real or virtual, and somewhere to record.
struct Stage: Sendable {
  let scheduler: any Scheduler
  let clock: any Clock<Duration>
  let logs: [SignalLog]

  /// Runs `action` that many seconds from now.
  @discardableResult
  func at(_ seconds: Double, _ action: @escaping @Sendable () -> Void) -> any Disposable {
    scheduler.schedule(after: .milliseconds(Int((seconds * 1000).rounded())), action)
  }

  /// `source`, with each subscription to it drawn as a row called `name`.
  func watch<Value, Failure>(_ source: some SignalSource<Value, Failure>, as name: String)
    -> Signal<Value, Failure>
  {
    logs.reduce(source.signal) { $0.log(name, to: $1) }
  }

  /// Subscribes to `source` now, and draws what arrives.
  @discardableResult func listen(_ name: String, to source: some SignalSource) -> any Disposable {
    watch(source, as: name).subscribeToEvents { _ in }
  }

  /// Subscribes to `source` later, and draws what arrives.
  func join(_ name: String, at seconds: Double, _ source: some SignalSource) {
    at(seconds) { listen(name, to: source) }
  }

  /// A hot signal that sends each value that many seconds from now, drawn as a row.
  func input<Value>(_ name: String, _ values: [(seconds: Double, Value)]) -> Signal<Value, Never> {
    let subject = Subject<Value, Never>()
    listen(name, to: subject)
    for (seconds, value) in values { at(seconds) { subject.send(value) } }
    return subject.signal
  }

  /// A cold signal that sends each event at its time after it has been subscribed to.
  func source(_ events: [(seconds: Double, Event<String, Never>)], as name: String = "source")
    -> Signal<String, Never>
  {
    let source = Signal<String, Never> { subscriber in
      for (seconds, event) in events {
        let timer = at(seconds) {
          if case .next(let value) = event { subscriber.send(value) } else { subscriber.complete() }
        }
        subscriber.onDispose { timer.dispose() }
      }
    }
    return watch(source, as: name)
  }
}
