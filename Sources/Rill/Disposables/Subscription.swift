import Synchronization

/// What a run of single-input operators shares: whether it is over, whether it is paused, and
/// what to clean up.
///
/// Sources own sinks, sinks own their subscription, and a subscription owns its children and
/// clean-ups. Nothing points back, so a chain that nobody can send to is simply freed. A clean-up
/// must keep it so, by not holding a sink for longer than the source would.
@usableFromInline
final class Subscription: Link, Disposable, @unchecked Sendable {  // Safe: `lock` guards the vars.
  @inlinable static var closedBit: UInt8 { 1 }
  @inlinable static var disposedBit: UInt8 { 2 }

  @usableFromInline let flags = Atomic<UInt8>(0)
  @usableFromInline let lock = Lock()
  @usableFromInline let valve: Valve?
  /// Most subscriptions have one clean-up. Further ones are children.
  @exclusivity(unchecked) private var cleanUp: (() -> Void)?
  @usableFromInline @exclusivity(unchecked) var leaveSource: (() -> Void)?
  @exclusivity(unchecked) private var children = LinkedList<Subscription>()

  @usableFromInline init(valve: Valve? = nil) { self.valve = valve }

  #if DEBUG
    deinit { StackGuard.check() }
  #endif

  /// The source must send no more, and has been released. Queued events still count.
  @inlinable var isClosed: Bool { flags.load(ordering: .acquiring) != 0 }

  /// Closed, and queued events no longer count.
  @inlinable var isDisposed: Bool { flags.load(ordering: .acquiring) & Self.disposedBit != 0 }

  /// Whether a source that can wait should call `whenReady` rather than send.
  @inlinable var isPaused: Bool { valve?.isPaused ?? false }

  /// Releases the source. Returns true for the one call that did so.
  @usableFromInline @discardableResult func close() -> Bool { end(Self.closedBit) }

  @usableFromInline func dispose() { end(Self.closedBit | Self.disposedBit) }

  /// Runs `action` when the subscription closes, or now if it has. Clean-ups run in order.
  @usableFromInline func onClose(_ action: @escaping () -> Void) {
    let isKept = lock.withLock {
      guard !isClosed else { return false }
      if cleanUp == nil && children.isEmpty {
        cleanUp = action
      } else {
        let holder = Subscription()
        holder.cleanUp = action
        children.append(holder)
      }
      return true
    }
    if !isKept { action() }
  }

  /// A clean-up for the one source, which is allowed to hold the sink because the source calls
  /// `forgetSource` when it lets go. It is dropped if the subscription has closed already.
  @inlinable @inline(__always) func holdSource(leave: @escaping () -> Void) {
    lock.withLock { if !isClosed { leaveSource = leave } }
  }

  /// The caller must hold what `leave` captured, so that nothing is freed under the lock.
  @usableFromInline func forgetSource() { lock.withLock { if !isClosed { leaveSource = nil } } }

  /// A subscription for an input that may end before this one does, and pauses with it.
  @inlinable func makeChild() -> Child { makeChild(valve: valve) }

  /// A subscription for an input that may end before this one does, and pauses with `valve`.
  @inlinable func makeChild(valve: Valve?) -> Child {
    Child(parent: self, subscription: addChild(valve: valve))
  }

  /// `makeChild`, for a caller that holds this anyway. It ends the child with `disposeChild`.
  @usableFromInline func addChild(valve: Valve?) -> Subscription {
    let child = Subscription(valve: valve)
    lock.withLock {
      if isClosed {
        child.flags.store(Self.closedBit | Self.disposedBit, ordering: .relaxed)
      } else {
        children.append(child)
      }
    }
    return child
  }

  /// Ends `child`, and takes it out in constant time.
  @usableFromInline func disposeChild(_ child: Subscription) {
    remove(child)
    child.dispose()
  }

  /// Runs `source` once this is no longer paused, on the scheduler of `subscribe(on:)` if
  /// there is one, and else on the thread that made room. It does not run once this has closed.
  @inlinable func whenReady(_ source: @escaping () -> Void) { whenReady(behind: valve, source) }

  /// `whenReady`, for a source that sends through a valve of its own.
  @usableFromInline func whenReady(behind valve: Valve?, _ source: @escaping () -> Void) {
    whenReadyOrClosed(behind: valve) { [self] in
      guard !isClosed else { return }
      guard let valve else { return source() }
      valve.resume { if !self.isClosed { source() } }
    }
  }

  /// Runs `action` exactly once: when every valve from `valve` down is open, or this has closed.
  @usableFromInline func whenReadyOrClosed(behind valve: Valve?, _ action: @escaping () -> Void) {
    while !isClosed, let blocker = valve?.firstClosed {
      let wait = makeChild(valve: nil)
      let waiter = Valve.Waiter(resume: wait.dispose)
      guard blocker.add(waiter) else {
        wait.dispose()
        continue
      }
      return wait.subscription.onClose { [self] in
        blocker.remove(waiter)
        whenReadyOrClosed(behind: valve, action)
      }
    }
    action()
  }

  /// Returns when every valve from `valve` down is open, this has closed, or the task is cancelled.
  @usableFromInline nonisolated(nonsending) func ready(behind valve: Valve?) async {
    guard valve?.isPaused == true else { return }
    let wait = makeChild(valve: nil)
    await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        wait.subscription.whenReadyOrClosed(behind: valve) { continuation.resume() }
      }
    } onCancel: {
      wait.dispose()
    }
    wait.dispose()
  }

  /// A child for somebody else to hold and end. It takes itself out of this one when it closes.
  @usableFromInline func makeDependent(valve: Valve?) -> Subscription {
    let child = addChild(valve: valve)
    child.onClose { [weak self, unowned child] in self?.remove(child) }
    return child
  }

  @discardableResult private func end(_ bits: UInt8) -> Bool {
    let before = flags.load(ordering: .acquiring)
    guard before == 0 else {
      if before & bits != bits { flags.store(bits, ordering: .releasing) }
      return false
    }
    let isFirst = lock.withLock {
      let before = flags.load(ordering: .relaxed)
      if before & bits != bits { flags.store(bits, ordering: .releasing) }
      return before == 0
    }
    guard isFirst else { return false }
    StackGuard.check()
    // Once closed, nobody else touches the clean-up or the children.
    leaveSource.take()?()
    cleanUp.take()?()
    while let child = children.popFirst() { child.dispose() }
    return true
  }

  private func remove(_ child: Subscription) {
    lock.withLock { if !isClosed { children.remove(child) } }
  }
}

/// An operator's hold on the subscription of one of its inputs.
@usableFromInline
struct Child: Sendable {
  @usableFromInline let parent: Subscription
  @usableFromInline let subscription: Subscription

  @inlinable init(parent: Subscription, subscription: Subscription) {
    self.parent = parent
    self.subscription = subscription
  }

  /// Ends the input, and takes it out of its parent in constant time.
  @usableFromInline func dispose() { parent.disposeChild(subscription) }
}
