extension Seq {
  /// One sequence for each key, in the order in which the keys first occur.
  ///
  /// The groups may be read in any order and from any thread. Reading one computes this sequence
  /// as far as needed, and keeps what belongs to the other groups for as long as they can be read.
  ///
  ///     1 2 3 4 5  groupBy { $0 % 2 }  (1, 1 3 5) (0, 2 4)
  public consuming func groupBy<Key: Hashable & Sendable>(
    _ key: @escaping @Sendable (Element) -> Key
  ) -> Seq<(key: Key, elements: Seq)> {
    let isEager = isEager
    let groups = Sorter<Key, Element>.Groups(RingBuffer())
    let sorter = Sorter(source: makeIterator(), key: key, groups: groups)
    return sorter.contents(of: groups).eager(if: isEager).map { key, queue in
      (key, sorter.contents(of: queue).eager(if: isEager))
    }
  }
}

/// Deals the elements of one sequence out to a queue for each key, when a reader finds its own
/// queue empty. Readers own the queues, so nothing is kept for a group that was dropped.
///
/// Safe to share: `latch` guards the mutable fields, and settles when the source has ended.
private final class Sorter<Key: Hashable & Sendable, Element: Sendable>: @unchecked Sendable {
  typealias Queue = Locked<RingBuffer<Element>>
  typealias Groups = Locked<RingBuffer<(Key, Queue)>>

  private struct Route {
    weak var queue: Queue?
  }

  private let latch = Latch()
  private let key: (Element) -> Key
  private var source: Seq<Element>.Iterator
  private var routes: [Key: Route] = [:]
  private weak var groups: Groups?

  init(source: Seq<Element>.Iterator, key: @escaping (Element) -> Key, groups: Groups) {
    self.source = source
    self.key = key
    self.groups = groups
  }

  func contents<Item>(of queue: Locked<RingBuffer<Item>>) -> Seq<Item> {
    .unfold(queue) { queue in
      while !self.latch.isSettled && queue.withLock({ $0.isEmpty }) {
        guard self.latch.claimOrWait() else { continue }
        // The owner before this one may have filled the queue.
        let hasEnded = queue.withLock { $0.isEmpty } && !self.dealNext()
        self.latch.release(settling: hasEnded)
      }
      return queue.withLock { $0.popFirst() }
    }
  }

  /// Returns false if the source has ended.
  private func dealNext() -> Bool {
    guard let element = source.next() else { return false }
    let key = key(element)
    if let route = routes[key] {
      route.queue?.withLock { $0.append(element) }
    } else if let groups {
      let queue = Queue(RingBuffer())
      queue.withLock { $0.append(element) }
      routes[key] = Route(queue: queue)
      groups.withLock { $0.append((key, queue)) }
    }
    return true
  }
}
