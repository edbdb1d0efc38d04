/// The error of a signal that took longer than `timeout` or `deadline` allowed.
public struct TimeoutError: Error, Hashable, CustomStringConvertible {
  /// The time that was allowed.
  public let interval: Duration

  /// Makes the error for a signal that was allowed `interval`.
  public init(interval: Duration) { self.interval = interval }

  /// A sentence that gives the interval.
  public var description: String { "timed out after \(interval)" }
}

extension SignalSource {
  /// Fails with `error` if the source is silent for `interval`, at the start or after any value.
  ///
  /// ```text
  /// source       -a-b-----c|
  /// timeout(3s)  -a-b--#
  /// ```
  ///
  /// An earlier error or completion is passed on. The time starts afresh after a pause, since a
  /// source that was asked to wait is not late.
  public func timeout(
    _ interval: Duration, on scheduler: some Scheduler,
    error: @autoclosure @escaping @Sendable () -> Failure
  ) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] sink in
      let junction = Junction(sink.subscription)
      let watchdog = Watchdog(Alarm(of: Void.self, after: interval, on: scheduler, in: junction)) {
        sink.finish(error())
      }
      junction.gate.run { watchdog.restart() }
      let watched: Sink<Value, Failure> = sink.receiving { value in
        sink.send(value)
        watchdog.restart()
      }
      source.start(junction.sink(to: watched))
    })
  }

  /// Fails with a ``TimeoutError`` if the source is silent for `interval`, at the start or after
  /// any value.
  public func timeout(_ interval: Duration, on scheduler: some Scheduler) -> Signal<
    Value, any Error
  > {
    withUntypedFailure.timeout(
      interval, on: scheduler, error: TimeoutError(interval: interval))
  }

  /// Fails with `error` unless the source has ended within `interval` of subscription.
  ///
  /// ```text
  /// source        -a-b-c-d|
  /// deadline(4s)  -a-b#
  /// ```
  ///
  /// An earlier error or completion is passed on.
  public func deadline(
    _ interval: Duration, on scheduler: some Scheduler,
    error: @autoclosure @escaping @Sendable () -> Failure
  ) -> Signal<Value, Failure> {
    Signal(source: { [source = signal] sink in
      let junction = Junction(sink.subscription)
      junction.schedule(on: scheduler, after: interval) { sink.finish(error()) }
      source.start(junction.sink(to: sink))
    })
  }

  /// Fails with a ``TimeoutError`` unless the source has ended within `interval` of subscription.
  public func deadline(_ interval: Duration, on scheduler: some Scheduler) -> Signal<
    Value, any Error
  > {
    withUntypedFailure.deadline(
      interval, on: scheduler, error: TimeoutError(interval: interval))
  }
}

/// An alarm that does not run while its junction is paused. It belongs to the gate's owner.
private final class Watchdog {
  let alarm: Alarm<Void>
  let expire: () -> Void
  var isAwaitingRoom = false

  init(_ alarm: Alarm<Void>, expire: @escaping () -> Void) {
    self.alarm = alarm
    self.expire = expire
  }

  var subscription: Subscription { alarm.junction.subscription }

  func restart() {
    guard !isAwaitingRoom else { return }
    if subscription.isPaused { awaitRoom() } else { alarm.set((), ring: ring) }
  }

  func ring(_: Void) {
    if subscription.isPaused { awaitRoom() } else { expire() }
  }

  func awaitRoom() {
    isAwaitingRoom = true
    alarm.cancel()
    subscription.whenReady { [self] in
      alarm.junction.gate.run { [self] in
        isAwaitingRoom = false
        restart()
      }
    }
  }
}
