import Dispatch

/// Where code is running, as far as that decides where a paused source may go on.
package enum Place: Equatable, Sendable {
  /// A thread that nothing else is known to need.
  case thread
  case task
  case main
  /// One of Rill's background schedulers, or any other in an action that Rill has given it.
  case scheduler(WayBack)
  /// An actor, a loop or a blocking reader, which has identified itself by `enter`.
  case consumer(UInt)
  /// In a test scheduler's time, where nothing may leave the thread.
  case virtualTime

  private static let entered = ThreadScopedBits()
  private static var virtualTimeID: UInt { 1 }

  static var current: Place {
    let id = entered.current
    if id == virtualTimeID { return .virtualTime }
    if CurrentThread.isOnMainQueue { return .main }
    if id != 0 { return .consumer(id) }
    if let wayBack = CurrentThread.schedulerQueue.map(WayBack.init(to:)) ?? .marked {
      return .scheduler(wayBack)
    }
    return CurrentThread.isInTask ? .task : .thread
  }

  /// The way to the scheduler that is running this code. Main counts only where Rill has brought the
  /// code there, since other code there may go on to wait for a result.
  static var wayBack: WayBack? {
    switch current {
    case .scheduler(let wayBack): wayBack
    case .main: entered.current == 0 ? .marked : WayBack(to: .main)
    default: nil
    }
  }

  static func enter<Result>(_ consumer: ObjectIdentifier, _ body: () -> Result) -> Result {
    entered.with({ $0 == virtualTimeID ? $0 : UInt(bitPattern: consumer) }, body)
  }

  package static func enterVirtualTime<Result>(_ body: () -> Result) -> Result {
    entered.with({ _ in virtualTimeID }, body)
  }

  /// Lets a source that paused at this place go on: on the calling thread, unless that is somebody
  /// else's. It is not sent back to the main thread, which may be waiting for its result.
  func resume(_ source: @escaping () -> Void) {
    // Safe: one thread calls it, once.
    let (here, source) = (Place.current, Transfer(source))
    switch (self, here) {
    case (here, _), (.virtualTime, _), (_, .virtualTime): source.value()
    case (.scheduler(let wayBack), _): wayBack.send { source.value() }
    case (_, .thread), (.consumer, .task): source.value()
    default: DispatchQueue.global().async { source.value() }
    }
  }
}
