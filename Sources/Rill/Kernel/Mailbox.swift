import Synchronization

/// Carries events from a source, on any thread, to one consumer that takes them in batches.
///
/// An ending waits behind the values. A subclass says how its consumer is told that there is more.
@usableFromInline
class Mailbox<Value>: @unchecked Sendable {
  /// What a consumer has to do next.
  enum Next {
    /// Call `takeValue` while there is one.
    case values
    /// Call `resumeSource`.
    case pausedSource
    /// Wait for `wakeConsumer`.
    case nothing
    case ending((any Error)?)
  }

  final let valve: QueueValve
  // Safe: `lock` guards these, except in `slotForResumedSource`.
  private final let queue: PausingQueue<Value>
  private final let waiting: RingBuffer<Value>
  private final var ending: (any Error)??
  /// It changes under the lock, and is read without.
  private final let isConsumerIdle: Atomic<Bool>
  private final let lock = Lock()
  /// The thread on which the consumer is running the source, while nothing else is queued.
  private final let resumingThread = Atomic<UInt>(0)

  /// Safe: it belongs to the consumer.
  private final let batch = RingBuffer<Value>()

  init(_ queue: PausingQueue<Value>, isConsumerIdle: Bool) {
    (self.queue, valve, waiting) = (queue, queue.valve, queue.elements)
    self.isConsumerIdle = Atomic(isConsumerIdle)
  }

  /// Whether the consumer has taken everything, and waits for more.
  final var isIdle: Bool { isConsumerIdle.load(ordering: .acquiring) }

  /// Called once for each time that `refill` has returned `nothing`, when that is no longer so.
  func wakeConsumer() {}

  // MARK: For the source

  /// Whether the consumer is running the source on this thread, and nothing else is queued.
  @inline(__always) final var isSourceResumedHere: Bool {
    let resuming = resumingThread.load(ordering: .relaxed)
    return resuming != 0 && resuming == CurrentThread.id
  }

  /// Where a source that is resumed here puts its next value, at once. Any other has to `push` it.
  ///
  /// Safe without the lock: this thread is the consumer, and a source's events never overlap.
  @usableFromInline final func slotForResumedSource() -> UnsafeMutablePointer<Value>? {
    guard isSourceResumedHere else { return nil }
    valve.noteArrival()
    return waiting.attachLast()
  }

  @usableFromInline @inline(never) final func push(_ value: Value) {
    lock.lock()
    resumingThread.store(0, ordering: .relaxed)
    queue.append(value)
    let wasIdle = isIdle
    if wasIdle { isConsumerIdle.store(false, ordering: .relaxed) }
    lock.unlock()
    if wasIdle { wakeConsumer() }
  }

  /// Only the first ending counts.
  final func pushEnding(_ error: (any Error)?) {
    let wasIdle = lock.withLock {
      if ending == nil { ending = .some(error) }
      return isConsumerIdle.exchange(false, ordering: .relaxed)
    }
    if wasIdle { wakeConsumer() }
  }

  // MARK: For the consumer

  @inline(__always) final var hasValue: Bool { batch.count != 0 }

  @inline(__always) final func takeValue() -> Value {
    valve.noteDeparture()
    return batch.removeFirst()
  }

  /// `takeValue`, for a caller that moves the value out at once. It leaves the last of a batch to
  /// `takeValue`, which frees the memory of a long one.
  @inline(__always) final func detachValue() -> UnsafeMutablePointer<Value>? {
    guard batch.count > 1 else { return nil }
    borrow(valve) { $0.noteDeparture() }
    return batch.detachFirst()
  }

  /// Call when there is no value.
  final func refill() -> Next {
    lock.withLock {
      if !queue.isEmpty {
        if valve.isWatchDue { return .pausedSource }
        queue.elements.swapContents(with: batch)
        return .values
      }
      if valve.reopenIfRoom() {
        resumingThread.store(CurrentThread.id, ordering: .relaxed)
        return .pausedSource
      }
      if let ending { return .ending(ending) }
      isConsumerIdle.store(true, ordering: .releasing)
      return .nothing
    }
  }

  /// Calls `wake`, which wakes the valve, and so may run the source on this thread.
  final func resumeSource(_ wake: () -> Void) {
    wake()
    resumingThread.store(0, ordering: .relaxed)
    valve.endTurn()
  }

  /// Drops what waits. From then on the mailbox reads as completed.
  final func discard() {
    let dropped = lock.withLock { (queue.elements.takeAll(), exchange(&ending, with: .some(nil))) }
    withExtendedLifetime((dropped, batch.takeAll())) { valve.discard() }
  }
}
