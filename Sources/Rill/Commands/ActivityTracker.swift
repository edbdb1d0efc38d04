/// Says whether any of several signals is running, as for one spinner over many requests.
///
/// ```swift
/// let loading = ActivityTracker()
/// api.profile().trackActivity(in: loading)
/// loading.isActive.assign(to: \.isAnimating, on: spinner)
/// ```
public final class ActivityTracker: Sendable {
  /// True from when a tracked signal is subscribed to until the last such subscription has ended.
  public let isActive: Property<Bool>

  /// One for a start, and minus one for an end.
  fileprivate let changes = Subject<Int, Never>()

  /// Makes a tracker whose ``isActive`` changes on the actor where it was made, if there is one.
  ///
  /// One that is made on the main thread by code of no actor belongs to the main actor too.
  public init(isolation: isolated (any Actor)? = #isolation) {
    // Swift reports no isolation for the initial value of a stored property.
    let actor = isolation ?? (CurrentThread.isOnMainQueue ? MainActor.shared : nil)
    let count = MutableProperty(0)
    isActive = count.derived { $0 > 0 }.distinct()
    let counter = Sink<Int, Never>.handlers(Subscription()) { change in
      count.modify { $0 += change }
    }
    changes.signal.start(actor.map(counter.hopping(to:)) ?? counter)
  }
}

extension SignalSource {
  /// Counts as activity in `tracker` from subscription until completion, an error or disposal.
  ///
  /// Every event is passed on unchanged.
  public func trackActivity(in tracker: ActivityTracker) -> Signal<Value, Failure> {
    let (source, changes) = (signal, tracker.changes)
    return .using({ changes.send(1) }, release: { changes.send(-1) }, { source })
  }
}
