extension Seq {
  /// The elements that satisfy `isIncluded`.
  ///
  ///     1 2 3 4  filter { $0 > 2 }  3 4
  @inlinable
  public consuming func filter(_ isIncluded: @escaping @Sendable (Element) -> Bool) -> Seq {
    compactMap { isIncluded($0) ? .some($0) : nil }
  }

  /// The elements other than `element`.
  ///
  ///     1 2 1 3  ignore(1)  2 3
  @inlinable public consuming func ignore(_ element: Element) -> Seq where Element: Equatable {
    filter { $0 != element }
  }

  /// No elements. Reading the result computes all of these, for their side effects.
  @inlinable public consuming func ignoreValues() -> Seq { filter { _ in false } }

  /// The first `count` elements. Never computes a later one. `count` must not be negative.
  ///
  ///     1 2 3 …  take(2)  1 2
  @inlinable public consuming func take(_ count: Int) -> Seq {
    require(count >= 0, "take: count must not be negative")
    guard count > 0 else { return Seq(node: nil, isEager: isEager) }
    return pulling(count) { source, remaining in
      guard let element = source.next() else { return nil }
      remaining -= 1
      if remaining == 0 { source = Iterator(nil) }
      return .some(element)
    }
  }

  /// The elements before the first that fails `predicate`.
  ///
  ///     1 2 3 1  take(while: { $0 < 3 })  1 2
  @inlinable
  public consuming func take(while predicate: @escaping @Sendable (Element) -> Bool) -> Seq {
    pulling { source in
      guard let element = source.next(), predicate(element) else { return nil }
      return .some(element)
    }
  }

  /// The elements before the first that satisfies `predicate`.
  ///
  ///     1 2 3 1  take(until: { $0 == 3 })  1 2
  @inlinable
  public consuming func take(until predicate: @escaping @Sendable (Element) -> Bool) -> Seq {
    take(while: { !predicate($0) })
  }

  /// The last `count` elements; reading one computes all. `count` must not be negative.
  ///
  ///     1 2 3  takeLast(2)  2 3
  @inlinable public consuming func takeLast(_ count: Int) -> Seq {
    require(count >= 0, "takeLast: count must not be negative")
    return replaced { source in
      let last = RingBuffer<Element>()
      while let element = source.next() {
        last.append(element)
        if last.count > count { _ = last.popFirst() }
      }
      return Seq(last.elements)
    }
  }

  /// All but the first `count` elements, which are still computed. `count` must not be negative.
  ///
  ///     1 2 3  skip(2)  3
  @inlinable public consuming func skip(_ count: Int) -> Seq {
    require(count >= 0, "skip: count must not be negative")
    return replaced { source in
      source.skip(count)
      return Seq(node: source.remainder)
    }
  }

  /// The first element that fails `predicate`, and all after it.
  ///
  ///     1 2 3 1  skip(while: { $0 < 3 })  3 1
  @inlinable
  public consuming func skip(while predicate: @escaping @Sendable (Element) -> Bool) -> Seq {
    replaced { source in
      while let element = source.next() {
        if !predicate(element) { return Seq(node: source.remainder).startWith(element) }
      }
      return .empty
    }
  }

  /// The first element that satisfies `predicate`, and all after it.
  ///
  ///     1 2 3 1  skip(until: { $0 == 3 })  3 1
  @inlinable
  public consuming func skip(until predicate: @escaping @Sendable (Element) -> Bool) -> Seq {
    skip(while: { !predicate($0) })
  }

  /// These elements, or `element` alone if there are none.
  ///
  ///     (empty)  defaultIfEmpty(0)  0
  @inlinable public consuming func defaultIfEmpty(_ element: Element) -> Seq {
    replaced { source in
      let first = source.next() ?? element
      return Seq(node: source.remainder).startWith(first)
    }
  }

  @inlinable @inline(__always)
  consuming func filter<State>(
    with state: State, _ isIncluded: @escaping (inout State, Element) -> Bool
  ) -> Seq {
    pulling(state) { source, state in
      while let element = source.next() {
        if isIncluded(&state, element) { return .some(element) }
      }
      return nil
    }
  }
}
