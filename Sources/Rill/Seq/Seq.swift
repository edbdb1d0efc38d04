/// A pull-driven stream, which may be endless.
///
/// A `Seq` is lazy, and computes each element once, however often and from however many threads it
/// is read. A reader that wants an element which another thread is computing waits for it. An
/// element whose computation reads that same element is a bug, and stops the program.
///
/// ```swift
/// let squares = Seq(1...).map { $0 * $0 }
/// squares.take(3).array  // [1, 4, 9]
/// ```
///
/// Elements are remembered for as long as somebody can still read them. A sequence in a variable
/// keeps all that has been read; one whose head nobody holds is walked in constant memory.
public struct Seq<Element: Sendable>: Sequence, Sendable {
  /// Nil for a sequence that is known to be empty.
  @usableFromInline let node: SeqNode<Element>?
  /// If true, every element has been computed.
  @usableFromInline let isEager: Bool

  @inlinable init(node: SeqNode<Element>?, isEager: Bool = false) {
    self.node = node
    self.isEager = isEager
  }

  /// The first element, or nil if there is none. Computes no later one.
  @inlinable public var head: Element? {
    node?.settle()
    return node?.head
  }

  /// All but the first element. Computes the first and no later one. Empty if this is empty.
  @inlinable public var tail: Seq {
    node?.settle()
    return Seq(node: node?.next, isEager: isEager)
  }

  /// Whether there is no element. Computes the first.
  @inlinable public var isEmpty: Bool { head == nil }

  /// Every element. Does not return if the sequence is endless.
  @inlinable public var array: [Element] {
    consuming get { reduce(into: []) { $0.append($1) } }
  }

  /// The same elements, all computed now; operators on the result, and on their results, run at
  /// once. Does not return if the sequence is endless.
  @inlinable public var eagerly: Seq {
    if !isEager {
      for _ in self {}
    }
    return Seq(node: node, isEager: true)
  }

  /// The same elements; operators on the result compute nothing until it is read.
  @inlinable public var lazily: Seq {
    consuming get { Seq(node: node) }
  }
}

// What the operators are made of. They consume `self`, so that in `a.map(f).filter(g)` no
// temporary holds the head of a stage while the last one is walked.
extension Seq {
  @inlinable consuming func eager(if isEager: Bool) -> Seq {
    let result = Seq(node: node)
    return isEager ? result.eagerly : result
  }

  /// An empty state that came last would have the next object's address, which misleads ThreadSanitizer.
  @inlinable @inline(__always)
  consuming func box<State>(with state: State) -> Confined<(state: State, source: Iterator)> {
    Confined((state: state, source: makeIterator()))
  }

  /// A sequence whose every element `pull` makes from this one and from `state`.
  @inlinable @inline(__always)
  consuming func pulling<State, Output>(
    _ state: State, _ pull: @escaping (inout Iterator, inout State) -> Output?
  ) -> Seq<Output> {
    let isEager = isEager
    let box = box(with: state)
    let node = SeqNode<Output>(.elements { pull(&box.value.source, &box.value.state) })
    return Seq<Output>(node: node).eager(if: isEager)
  }

  /// A sequence without state of its own, whose every element `pull` makes from this one.
  @inlinable @inline(__always)
  consuming func pulling<Output>(_ pull: @escaping (inout Iterator) -> Output?) -> Seq<Output> {
    pulling(()) { source, _ in pull(&source) }
  }

  /// A sequence of the runs that `nextPart` makes from this one and from `state`.
  @inlinable @inline(__always)
  consuming func splicing<State, Output>(
    _ state: State, _ nextPart: @escaping (inout Iterator, inout State) -> BindStep<Seq<Output>>
  ) -> Seq<Output> {
    let isEager = isEager
    let box = box(with: state)
    let node = SeqNode<Output>(
      .parts {
        switch nextPart(&box.value.source, &box.value.state) {
        case .next(let part): .next(part.node)
        case .last(let part): .last(part.node)
        case .stop: .stop
        }
      })
    return Seq<Output>(node: node).eager(if: isEager)
  }

  /// The sequence that `make` returns, when it is first read, after reading as much as it likes.
  @inlinable @inline(__always)
  consuming func replaced<Output>(
    by make: @escaping (inout Iterator) -> Seq<Output>
  ) -> Seq<Output> {
    splicing(()) { source, _ in .last(make(&source)) }
  }
}
