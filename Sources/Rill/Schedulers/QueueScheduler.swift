import Dispatch

/// Runs actions on a dispatch queue, one at a time and in order, even if the queue is concurrent.
public struct QueueScheduler: Scheduler {
  fileprivate static let sharedMain = QueueScheduler(serialQueue: .main)

  private let queue: DispatchQueue
  private let agenda: TimerAgenda

  private init(serialQueue: DispatchQueue) {
    queue = serialQueue
    agenda = TimerAgenda(queue: serialQueue)
  }

  fileprivate init(label: String, qos: DispatchQoS = .unspecified, target: DispatchQueue? = nil) {
    self.init(
      serialQueue: DispatchQueue(
        label: label, qos: qos, autoreleaseFrequency: .workItem, target: target))
    CurrentThread.register(schedulerQueue: queue)
  }

  var isMain: Bool { agenda === Self.sharedMain.agenda }

  /// How long the system has been awake.
  public var now: Duration { TimerAgenda.now }

  /// Runs `action` on the queue, after those already scheduled, and never inside this call.
  @discardableResult
  public func schedule(_ action: @escaping @Sendable () -> Void) -> any Disposable {
    let work = ScheduledWork(action)
    queue.async { work.run() }
    return work
  }

  /// Runs `action` after `delay`. Zero or less means now, and a century or more means never.
  @discardableResult
  public func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void)
    -> any Disposable
  {
    schedule(after: delay, tolerance: .zero, action)
  }

  /// Runs `action` after `delay`, or up to `tolerance` later.
  @discardableResult public func schedule(
    after delay: Duration, tolerance: Duration, _ action: @escaping @Sendable () -> Void
  ) -> any Disposable {
    guard delay > .zero else { return schedule(action) }
    return agenda.add(Timing(from: now, after: delay, tolerance: tolerance), action)
  }
}

extension Scheduler where Self == QueueScheduler {
  /// The main queue, on which the main actor runs.
  public static var main: Self { .sharedMain }

  /// A new serial scheduler, with a queue of its own.
  public static func serial(qos: DispatchQoS = .default) -> Self {
    Self(label: "rill.serial", qos: qos)
  }

  /// A new scheduler that runs its actions on `queue`, one at a time even if that is concurrent.
  public static func queue(_ queue: DispatchQueue) -> Self {
    // On Linux `DispatchQueue.main` is a new object each time, so identity would not tell.
    if queue.getSpecific(key: CurrentThread.mainQueueKey) != nil { return .main }
    return Self(label: queue.label, target: queue)
  }
}
