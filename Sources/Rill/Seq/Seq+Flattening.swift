extension Seq {
  /// The general operator: a step turns each element into a sequence, and says whether to go on.
  ///
  /// `makeStep` runs once, when the result is first read, so the step may close over mutable state.
  ///
  ///     1 2 3  bind { { $0 < 2 ? .next(.just($0)) : .last(.just(0)) } }  1 0
  @inlinable public consuming func bind<U>(
    _ makeStep: @escaping @Sendable () -> (Element) -> BindStep<Seq<U>>
  ) -> Seq<U> {
    replaced { source in
      let step = makeStep()
      return Seq(node: source.remainder).bind(step: step)
    }
  }

  /// The elements of the sequence that `transform` makes of each element, one after another.
  ///
  ///     1 2  flatMap { Seq([$0, $0 * 10]) }  1 10 2 20
  @inlinable
  public consuming func flatMap<U>(_ transform: @escaping @Sendable (Element) -> Seq<U>) -> Seq<U> {
    bind(step: { .next(transform($0)) })
  }

  /// The elements of the array, or other sequence, that `transform` makes of each element.
  ///
  ///     1 2  flatMap { [$0, $0 * 10] }  1 10 2 20
  @inlinable public consuming func flatMap<S: Sequence & SendableMetatype>(
    _ transform: @escaping @Sendable (Element) -> S
  ) -> Seq<S.Element> where S.Element: Sendable {
    pulling(S.Iterator?.none) { source, inner in
      while true {
        if let element = inner?.next() { return .some(element) }
        guard let outer = source.next() else { return nil }
        inner = transform(outer).makeIterator()
      }
    }
  }

  /// The same as `flatMap`, since the inner sequences are always read one at a time.
  @inlinable public consuming func concatMap<U>(
    _ transform: @escaping @Sendable (Element) -> Seq<U>
  ) -> Seq<U> {
    flatMap(transform)
  }

  /// The elements of each inner sequence in turn.
  ///
  ///     (1 2) () (3)  flatten()  1 2 3
  @inlinable public consuming func flatten<U>() -> Seq<U> where Element == Seq<U> {
    bind(step: { .next($0) })
  }

  /// Each element, followed by all that `transform` makes of it, and of those in turn.
  ///
  /// This walks a tree, or pages through results, to any depth. It goes breadth first, as signals
  /// do; for depth first, recurse through `flatMap`.
  ///
  ///     1  expand { $0 < 4 ? Seq([$0 * 2, $0 * 2 + 1]) : .empty }  1 2 3 4 5 6 7
  @inlinable
  public consuming func expand(_ transform: @escaping @Sendable (Element) -> Seq) -> Seq {
    pulling((parents: RingBuffer<Element>(), children: Iterator(nil))) { roots, state in
      var child = state.children.next()
      while child == nil, let parent = state.parents.popFirst() {
        state.children = transform(parent).makeIterator()
        child = state.children.next()
      }
      guard let element = child ?? roots.next() else { return nil }
      state.parents.append(element)
      return .some(element)
    }
  }

  @inlinable @inline(__always)
  consuming func bind<U>(step: @escaping (Element) -> BindStep<Seq<U>>) -> Seq<U> {
    splicing(()) { source, _ in
      guard let element = source.next() else { return .stop }
      let result = step(element)
      // With nothing to come back to, recursion through the last inner sequence takes no memory.
      if source.isSpent, case .next(let inner) = result { return .last(inner) }
      return result
    }
  }
}
