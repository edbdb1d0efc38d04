extension Seq {
  /// A position in a sequence. A copy goes on from the same place, independently.
  ///
  /// It holds only what lies ahead. Elements that nobody else can reach are not stored at all.
  public struct Iterator: IteratorProtocol, Sendable {
    @usableFromInline var node: SeqNode<Element>?
    /// What follows the end of `node`: the stack of enclosing concatenations, kept on the heap.
    @usableFromInline var rest: SeqNode<Element>?

    @inlinable init(_ node: SeqNode<Element>?) { self.node = node }

    /// How many shared nodes one step opens before it settles one instead.
    ///
    /// Opening leaves no trace, so a sequence that begins with itself would be opened for ever.
    /// Settling holds the node's latch, which notices. Patience doubles each time that this nests,
    /// so a cycle of any length is found, and depth is logarithmic.
    @inlinable static var initialPatience: Int { 32 }

    @inlinable var remainder: SeqNode<Element>? { SeqNode.join(node, rest) }

    /// Whether the end is known to have been reached, without computing anything.
    @inlinable var isSpent: Bool { node == nil && rest == nil }

    /// Returns the next element, computing it if nobody has, or nil at the end.
    @inlinable @inline(__always)
    public mutating func next() -> Element? {
      StackGuard.check(.sequences)
      // Nobody else can ask for this element, so it needs no latch and no node.
      if isKnownUniquelyReferenced(&node), node?.latch.isSettled == false,
        case .elements(let pull) = node?.work
      {
        if let element = pull() { return element }
        node = nil
      }
      return next(patience: Self.initialPatience)
    }

    @inlinable mutating func next(patience: Int) -> Element? {
      StackGuard.check(.sequences)
      var opened = 0
      while true {
        let isOnlyReader = isKnownUniquelyReferenced(&node)
        guard let current = node else {
          guard rest != nil else { return nil }
          node = rest.take()
          continue
        }
        if current.latch.isSettled {
          node = current.next
          if let element = current.head { return element }
        } else if isOnlyReader {
          if let element = advance(through: current) { return element }
        } else if opened == patience {
          current.settle(patience: patience * 2)
          opened = 0
        } else if let (first, second) = current.open() {
          enter(first, before: second)
          opened += 1
        }
      }
    }

    /// Does one step of the work of a node that nobody else can reach, in place.
    @inlinable @inline(__always)
    mutating func advance(through current: SeqNode<Element>) -> Element? {
      switch current.work {
      case .elements(let pull):
        if let element = pull() { return element }
        node = nil
      case .parts(let nextPart):
        switch nextPart() {
        case .next(let part):
          enter(part, before: current)
          return nil
        case .last(let part): node = part
        case .stop: node = nil
        }
      case .joined(let first, let second): enter(first, before: second)
      case nil: node = nil
      }
      current.work = nil
      return nil
    }

    @inlinable mutating func enter(_ first: SeqNode<Element>?, before second: SeqNode<Element>?) {
      if first == nil {
        node = second
      } else {
        node = first
        rest = SeqNode.join(second, rest)
      }
    }
  }

  /// Returns an iterator at the first element.
  @inlinable public consuming func makeIterator() -> Iterator { Iterator(node) }
}
