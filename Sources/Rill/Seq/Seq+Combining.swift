extension Seq {
  /// `element`, then these elements.
  ///
  ///     1 2  startWith(0)  0 1 2
  @inlinable public consuming func startWith(_ element: Element) -> Seq {
    Seq(node: SeqNode(head: element, next: node), isEager: isEager)
  }

  /// These elements, then those of `next`. It may be folded in a loop, from either side.
  ///
  ///     1 2  concat(3 4)  1 2 3 4
  @inlinable public consuming func concat(_ next: consuming Seq) -> Seq {
    let second = isEager ? next.eagerly.node : next.node
    return Seq(node: SeqNode.join(node, second), isEager: isEager)
  }

  /// The elements of each sequence in turn. Eager if the first is; empty if there are none.
  @inlinable public static func concat(_ sequences: consuming [Seq]) -> Seq {
    let isEager = sequences.first?.isEager ?? false
    var node: SeqNode<Element>?
    while let last = sequences.popLast() { node = SeqNode.join(last.node, node) }
    return Seq(node: node).eager(if: isEager)
  }

  /// The elements of `next`, after all of these have been computed and left out.
  ///
  ///     1 2  then(a b)  a b
  @inlinable public consuming func then<U>(_ next: consuming Seq<U>) -> Seq<U> {
    compactMap { _ in U?.none }.concat(next)
  }

  /// These elements `count` times in all, computed once. `count` must not be negative.
  ///
  ///     1 2  repeat(2)  1 2 1 2
  @inlinable public consuming func `repeat`(_ count: Int) -> Seq {
    require(count >= 0, "repeat: count must not be negative")
    let run = Seq(node: node)
    return splicing(count) { _, remaining in
      guard remaining > 0, !run.isEmpty else { return .stop }
      remaining -= 1
      return remaining == 0 ? .last(run) : .next(run)
    }
  }

  /// These elements again and again, computed once. Empty if this is empty, and never eager.
  ///
  ///     1 2  repeatForever()  1 2 1 2 1 …
  @inlinable public consuming func repeatForever() -> Seq {
    let run = Seq(node: node)
    return Seq(node: SeqNode(.parts { run.isEmpty ? .stop : .next(run.node) }))
  }

  /// Pairs of the elements at each position. Ends with the shorter sequence.
  ///
  ///     1 2 3  zip(with: a b)  (1, a) (2, b)
  @inlinable public consuming func zip<U>(with other: consuming Seq<U>) -> Seq<(Element, U)> {
    pulling(other.makeIterator()) { source, other in
      guard let first = source.next(), let second = other.next() else { return nil }
      return (first, second)
    }
  }

  /// Arrays of the elements at each position. Ends with the shortest sequence. Eager if the first
  /// is; empty if there are none.
  @inlinable public static func zip(_ sequences: consuming [Seq]) -> Seq<[Element]> {
    guard !sequences.isEmpty else { return .empty }
    let first = sequences.removeFirst()
    return first.pulling(sequences.map { $0.makeIterator() }) { source, others in
      guard let element = source.next() else { return nil }
      var row = [element]
      row.reserveCapacity(others.count + 1)
      for index in others.indices {
        guard let element = others[index].next() else { return nil }
        row.append(element)
      }
      return row
    }
  }
}

/// Pairs of the elements at each position, as a `Seq` where the standard `zip` would give a
/// sequence whose `map` builds an array. Ends with the shorter sequence.
@inlinable
public func zip<A, B>(_ first: consuming Seq<A>, _ second: consuming Seq<B>) -> Seq<(A, B)> {
  first.zip(with: second)
}

/// Tuples of the elements at each position of three or more sequences. Ends with the shortest.
/// Eager if the first is.
public func zip<A, B, C, each Other: Sendable>(
  _ first: consuming Seq<A>, _ second: consuming Seq<B>, _ third: consuming Seq<C>,
  _ others: repeat Seq<each Other>
) -> Seq<(A, B, C, repeat each Other)> {
  let columns = (repeat ZipColumn((each others).makeIterator()))
  return first.pulling((second.makeIterator(), third.makeIterator())) { source, state in
    guard let a = source.next(), let b = state.0.next(), let c = state.1.next() else { return nil }
    return try? (a, b, c, repeat (each columns).next())
  }
}

/// An iterator that a pack expansion can advance, and leave early by throwing.
private final class ZipColumn<Element: Sendable> {
  private struct End: Error {}

  private var iterator: Seq<Element>.Iterator

  init(_ iterator: Seq<Element>.Iterator) { self.iterator = iterator }

  func next() throws -> Element {
    guard let element = iterator.next() else { throw End() }
    return element
  }
}
