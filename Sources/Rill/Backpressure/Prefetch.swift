/// The valve of a source that has a limit of its own for the next queue.
final class Prefetch: Valve, @unchecked Sendable {  // Safe: `lock` guards the variables.
  private let queue: QueueValve
  private let fullAt: Int
  /// The limit of a join that this source is an input of, which holds too.
  private let inner: Valve?
  private var valuesSinceOpening = 0
  private weak var watch: Waiter?

  /// Nil if there is no queue for it to limit.
  init?(_ limit: Int, behind valve: Valve?) {
    guard let queue = valve?.nextQueue(toLimitTo: limit) else { return nil }
    (self.queue, fullAt) = (queue, limit)
    queue.mayBeWatched.store(true, ordering: .relaxed)
    inner = valve?.chain.prefix { $0 !== queue }.first { $0 is Prefetch }
    super.init(downstream: valve)
  }

  deinit { watch?.withdraw() }

  override var limit: Int { fullAt }

  override func fullValve(despiteAllowances: Bool) -> Valve? {
    (inner ?? queue.downstream)?.fullValve(despiteAllowances: despiteAllowances)
      ?? (isFull ? self : nil)
  }

  /// Call after each value. Other inputs may keep the queue full, so the source sends some values in
  /// any case, and then waits only for its own.
  func noteValue() {
    let valuesAtClosing: Int? = lock.withLock {
      valuesSinceOpening &+= 1
      guard valuesSinceOpening >= fullAt - fullAt / 4, queue.depth >= fullAt, !isFull else {
        return nil
      }
      close(for: .full)
      return valuesSinceOpening
    }
    if valuesAtClosing != nil { wait(valuesAtClosing: valuesAtClosing) }
  }

  private func wait(valuesAtClosing: Int?) {
    let watch = QueueValve.Watch(queue, limit: fullAt) { [weak self] in
      self?.reopen(valuesAtClosing: valuesAtClosing)
    }
    lock.withLock { self.watch = watch }
    if !watch.enlist() { watch.resume() }
  }

  /// What an allowance has let in since has to leave too. It waits again only once, or a source that
  /// cannot pause would keep the others of its input waiting for ever.
  private func reopen(valuesAtClosing: Int?) {
    let sent = lock.withLock { exchange(&valuesSinceOpening, with: 0) }
    if let valuesAtClosing, sent > valuesAtClosing, queue.depth >= fullAt {
      return wait(valuesAtClosing: nil)
    }
    if open(for: .full) { wake() }
  }
}

extension Valve {
  /// The first queue that can pause a source above. If a fan-out comes first, that takes the limit for
  /// the queues of its subscribers. Nil too if a later limit on the same input takes this one's place.
  func nextQueue(toLimitTo limit: Int) -> QueueValve? {
    let ofInput = chain.first {
      $0 is Prefetch || $0 is Allowance || $0 is QueueValve || $0 is Fanout
    }
    if ofInput is Prefetch { return nil }
    let next = chain.first { $0 is QueueValve || $0 is Fanout || $0 is Shield }
    _ = (next as? Fanout)?.nextQueueLimit.compareExchange(
      expected: 0, desired: limit, ordering: .relaxed)
    return next as? QueueValve
  }
}
