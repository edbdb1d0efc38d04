/// One subscription that deals a source's values out to inner signals: groups or windows.
///
/// The source runs while the outer signal, or any inner one, has a subscriber. It pauses when the
/// outer one has no room, or when none of the inner ones' subscribers has.
@usableFromInline
final class Splitter: Sendable {
  private struct Audience {
    var hasOuter = true
    var isOuterPaused = false
    var inner = 0
    var paused = 0
  }

  /// The source's subscription. It is no child of the outer one, which it may outlive.
  @usableFromInline let input: Subscription
  private let valve: Valve
  private let audience = Locked(Audience())

  @usableFromInline init(_ outer: Subscription) {
    valve = DetachedValve(resumingLike: outer.valve)
    input = Subscription(valve: valve)
    outer.onClose { self.update { $0.hasOuter = false } }
    pauseIfFull(outer)
  }

  /// Call after each value. Pauses the source until `outer` has room, or has left.
  @usableFromInline func pauseIfFull(_ outer: Subscription) {
    guard outer.isPaused, !outer.isClosed, !audience.withLock({ $0.isOuterPaused }) else { return }
    update { $0.isOuterPaused = true }
    outer.whenReadyOrClosed(behind: outer.valve) { self.update { $0.isOuterPaused = false } }
  }

  /// The events of `subject`, for subscribers that count as this one's.
  @inlinable
  func signal<Value, Failure>(of subject: Subject<Value, Failure>) -> Signal<Value, Failure> {
    Signal(source: { [events = subject.signal] sink in
      let isAwaited = Locked(false)
      let subscription = sink.subscription
      events.start(
        Sink(
          subscription,
          onNext: { value in
            sink.send(value)
            if subscription.isPaused { self.awaitRoom(in: subscription, isAwaited) }
          }, onEnd: sink.onEnd))
      self.admit(subscription)
    })
  }

  @usableFromInline func admit(_ subscription: Subscription) {
    update { $0.inner += 1 }
    subscription.onClose { self.update { $0.inner -= 1 } }
  }

  @usableFromInline func awaitRoom(in subscription: Subscription, _ isAwaited: Locked<Bool>) {
    guard !isAwaited.withLock({ exchange(&$0, with: true) }) else { return }
    update { $0.paused += 1 }
    subscription.whenReadyOrClosed(behind: subscription.valve) {
      isAwaited.withLock { $0 = false }
      self.update { $0.paused -= 1 }
    }
  }

  private func update(_ change: (inout Audience) -> Void) {
    let (isDeserted, madeRoom) = audience.withLock { audience in
      change(&audience)
      let wasClosed = valve.isClosed
      let areInnersPaused = audience.paused > 0 && audience.paused >= audience.inner
      valve.setClosed(audience.isOuterPaused || areInnersPaused)
      return (!audience.hasOuter && audience.inner == 0, wasClosed && !valve.isClosed)
    }
    if isDeserted { input.dispose() } else if madeRoom { valve.wake() }
  }
}

/// A valve that is not chained to the outer subscriber's, which stays closed for good if that
/// subscriber leaves while it has no room.
private final class DetachedValve: Valve, @unchecked Sendable {  // Safe: it adds only a constant.
  private let outer: Valve?

  init(resumingLike outer: Valve?) {
    self.outer = outer
    super.init(downstream: nil)
  }

  override func resume(_ source: @escaping () -> Void) {
    if let outer { outer.resume(source) } else { source() }
  }
}
