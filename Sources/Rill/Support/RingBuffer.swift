/// A first-in, first-out queue with constant time at both ends.
@usableFromInline
package struct RingBuffer<Element> {
  /// The count is zero or a power of two, so that a mask wraps an index.
  @usableFromInline var slots: ContiguousArray<Element?> = []
  @usableFromInline var head = 0
  @usableFromInline package internal(set) var count = 0

  @inlinable package init() {}

  @inlinable package var isEmpty: Bool { count == 0 }
  @inlinable package var first: Element? { isEmpty ? nil : slots[head] }

  @inlinable package subscript(offset: Int) -> Element {
    precondition(offset >= 0 && offset < count, "RingBuffer: offset out of range")
    return slots[slot(offset)]!
  }

  @inlinable package mutating func append(_ element: Element) {
    if count == slots.count { grow() }
    slots[slot(count)] = element
    count &+= 1
  }

  @inlinable package mutating func popFirst() -> Element? {
    guard count > 0 else { return nil }
    let element = slots[head].take()
    head = slot(1)
    count &-= 1
    // One burst should not hold its memory for the life of a subscription.
    if count == 0 && slots.count > 1024 { self = RingBuffer() }
    return element
  }

  /// Empties the queue and returns what it held, for release outside a lock.
  @inlinable package mutating func takeAll() -> RingBuffer {
    defer { self = RingBuffer() }
    return self
  }

  @inlinable func slot(_ offset: Int) -> Int { (head &+ offset) & (slots.count &- 1) }

  @inlinable mutating func grow() {
    var larger = ContiguousArray<Element?>(repeating: nil, count: Swift.max(2, slots.count * 2))
    for offset in 0..<count { larger[offset] = slots[slot(offset)] }
    slots = larger
    head = 0
  }
}

extension RingBuffer: RandomAccessCollection {
  @inlinable package var startIndex: Int { 0 }
  @inlinable package var endIndex: Int { count }
}

extension RingBuffer: Sendable where Element: Sendable {}
