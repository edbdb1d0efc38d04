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

  // Safe: `lock` guards these three, except in `slotForResumedSource`.
  private final let queue: PausingQueue<Value>
  private final var ending: (any Error)??
  private final var isConsumerIdle: Bool
  private final let lock = Lock()
  /// The thread on which the consumer is running the source, while nothing else is queued.
  private final let resumingThread = Atomic<UInt>(0)

  /// How many values are in `batch`, for the source to see.
  private final let handedOut = Atomic<Int>(0)

  // Safe: these belong to the consumer.
  private final let batch = RingBuffer<Value>()
  private final var wasInterrupted = false

  init(_ queue: PausingQueue<Value>, isConsumerIdle: Bool) {
    self.queue = queue
    self.isConsumerIdle = isConsumerIdle
  }

  final var valve: Valve { queue.valve }

  /// Whether the consumer has taken everything, and waits for more.
  final var isIdle: Bool { lock.withLock { isConsumerIdle } }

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
    isSourceResumedHere ? queue.attachLast() : nil
  }

  @usableFromInline @inline(never) final func push(_ value: Value) {
    lock.lock()
    resumingThread.store(0, ordering: .relaxed)
    queue.append(value, handedOut: handedOut.load(ordering: .relaxed))
    let wasIdle = isConsumerIdle
    isConsumerIdle = false
    lock.unlock()
    if wasIdle { wakeConsumer() }
  }

  /// Only the first ending counts.
  final func pushEnding(_ error: (any Error)?) {
    let wasIdle = lock.withLock {
      if ending == nil { ending = .some(error) }
      return exchange(&isConsumerIdle, with: false)
    }
    if wasIdle { wakeConsumer() }
  }

  // MARK: For the consumer

  @inline(__always) final var hasValue: Bool { batch.count != 0 }

  @inline(__always) final func takeValue() -> Value {
    handedOut.store(batch.count &- 1, ordering: .relaxed)
    return batch.removeFirst()
  }

  /// `takeValue`, for a caller that moves the value out at once. It leaves the last of a batch to
  /// `takeValue`, which frees the memory of a long one.
  @inline(__always) final func detachValue() -> UnsafeMutablePointer<Value>? {
    guard batch.count > 1 else { return nil }
    handedOut.store(batch.count &- 1, ordering: .relaxed)
    return batch.detachFirst()
  }

  /// Call when there is no value.
  final func refill() -> Next {
    lock.withLock {
      if !queue.isEmpty {
        queue.moveAll(to: batch)
        handedOut.store(batch.count, ordering: .relaxed)
        return .values
      }
      if let ending { return .ending(ending) }
      let (hasRoomAgain, hasTimeAgain) = (queue.reopenIfRoom(), valve.stopClosing(for: .timeSlice))
      guard exchange(&wasInterrupted, with: false) || hasRoomAgain || hasTimeAgain else {
        isConsumerIdle = true
        return .nothing
      }
      resumingThread.store(CurrentThread.id, ordering: .relaxed)
      return .pausedSource
    }
  }

  /// Calls `wake`, which wakes the valve, and so runs the source on this thread.
  final func resumeSource(_ wake: () -> Void) {
    wake()
    resumingThread.store(0, ordering: .relaxed)
  }

  /// Call when the source has given the thread back. It stays paused until the next `pausedSource`,
  /// but no other source is held up by its time slice.
  final func endTimeSlice() {
    if valve.stopClosing(for: .timeSlice) { wasInterrupted = true }
  }

  /// Drops what waits. From then on the mailbox reads as completed.
  final func discard() {
    let dropped = lock.withLock { (queue.takeAll(), exchange(&ending, with: .some(nil))) }
    withExtendedLifetime((dropped, batch.takeAll())) {}
  }
}
