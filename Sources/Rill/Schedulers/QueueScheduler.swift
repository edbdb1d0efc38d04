import Dispatch

/// Runs actions on a dispatch queue, one at a time and in order, even if the queue is concurrent.
public struct QueueScheduler: Scheduler {
  fileprivate static let sharedMain = QueueScheduler(serialQueue: .main)
  /// Tells the main queue from others. On Linux `DispatchQueue.main` is a new object each time.
  fileprivate static let mainQueueMark: DispatchSpecificKey<Bool> = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()

  private let queue: DispatchQueue
  private let agenda: TimerAgenda

  fileprivate init(serialQueue: DispatchQueue) {
    queue = serialQueue
    agenda = TimerAgenda(queue: serialQueue)
  }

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
    Self(
      serialQueue: DispatchQueue(label: "rill.serial", qos: qos, autoreleaseFrequency: .workItem))
  }

  /// A new scheduler that runs its actions on `queue`, one at a time even if that is concurrent.
  public static func queue(_ queue: DispatchQueue) -> Self {
    if queue.getSpecific(key: Self.mainQueueMark) != nil { return .main }
    return Self(serialQueue: DispatchQueue(label: queue.label, target: queue))
  }
}
