extension Seq {
  /// The elements of any sequence, which is iterated once, as far as this one is read.
  @inlinable public init<S: Sequence & Sendable>(_ elements: S) where S.Element == Element {
    self.init(iterating: { elements })
  }

  /// The elements of a lazy sequence, which need not be `Sendable`: the expression is evaluated
  /// when the first element is read.
  @inlinable
  public init<S: LazySequenceProtocol>(_ elements: @autoclosure @escaping @Sendable () -> S)
  where S.Element == Element {
    self.init(iterating: elements)
  }

  /// An element followed by a sequence. Each closure runs at most once, when its part is read.
  ///
  /// ```swift
  /// func count(from n: Int) -> Seq<Int> { Seq(head: { n }, tail: { count(from: n + 1) }) }
  /// ```
  @inlinable
  public init(head: @escaping @Sendable () -> Element, tail: @escaping @Sendable () -> Seq) {
    self = .deferred { Seq.deferred(tail).startWith(head()) }
  }

  @inlinable @inline(__always)
  init<S: Sequence>(iterating make: @escaping () -> S) where S.Element == Element {
    // `make` is let go of once it has run, since it may hold the head of another `Seq`.
    let box = Confined<(make: (() -> S)?, iterator: S.Iterator?)>((make, nil))
    self.init(
      node: SeqNode(
        .elements {
          if box.value.iterator == nil {
            box.value.iterator = box.value.make.take()?().makeIterator()
          }
          return box.value.iterator?.next()
        }))
  }

  /// The sequence with no elements.
  @inlinable public static var empty: Seq { Seq(node: nil) }

  /// The sequence of one element.
  @inlinable public static func just(_ element: Element) -> Seq {
    Seq(node: SeqNode(head: element, next: nil))
  }

  /// The sequence that `make` returns. It runs at most once, when the first element is read.
  ///
  /// A sequence may defer to itself to any depth: `page.concat(.deferred { nextPages() })`.
  @inlinable public static func deferred(_ make: @escaping @Sendable () -> Seq) -> Seq {
    Seq(node: SeqNode(.parts { .last(make().node) }))
  }

  /// The elements that `next` returns as it changes a state, until it returns nil.
  ///
  /// ```swift
  /// Seq.unfold((0, 1)) { pair in  // 0 1 1 2 3 5 …
  ///   defer { pair = (pair.1, pair.0 + pair.1) }
  ///   return pair.0
  /// }
  /// ```
  @inlinable public static func unfold<State: Sendable>(
    _ initial: State, _ next: @escaping @Sendable (inout State) -> Element?
  ) -> Seq {
    let state = Confined(initial)
    return Seq(node: SeqNode(.elements { next(&state.value) }))
  }
}
