extension Seq {
  /// Transforms each element.
  ///
  ///     1 2 3  map { $0 * 2 }  2 4 6
  @inlinable
  public consuming func map<U>(_ transform: @escaping @Sendable (Element) -> U) -> Seq<U> {
    pulling { source in
      guard let element = source.next() else { return nil }
      return .some(transform(element))
    }
  }

  /// Replaces each element with `constant`.
  ///
  ///     1 2 3  map(to: 0)  0 0 0
  @inlinable
  @_disfavoredOverload  // Else it is tried for every `map { … }`, and chains check exponentially.
  public consuming func map<U>(to constant: U) -> Seq<U> { map { _ in constant } }

  /// Transforms each element, and leaves out the results that are nil.
  ///
  ///     "1" "x" "3"  compactMap { Int($0) }  1 3
  @inlinable
  public consuming func compactMap<U>(_ transform: @escaping @Sendable (Element) -> U?) -> Seq<U> {
    pulling { source in
      while let element = source.next() {
        if let result = transform(element) { return result }
      }
      return nil
    }
  }

  /// Each running result. `initial` itself is not an element.
  ///
  ///     1 2 3  scan(0, +)  1 3 6
  @inlinable public consuming func scan<U>(
    _ initial: U, _ next: @escaping @Sendable (U, Element) -> U
  ) -> Seq<U> {
    scan(into: initial) { $0 = next($0, $1) }
  }

  /// Each running result, changed in place. `initial` itself is not an element.
  ///
  ///     1 2  scan(into: []) { $0.append($1) }  [1] [1, 2]
  @inlinable public consuming func scan<U>(
    into initial: U, _ update: @escaping @Sendable (inout U, Element) -> Void
  ) -> Seq<U> {
    pulling(initial) { source, running in
      guard let element = source.next() else { return nil }
      update(&running, element)
      return .some(running)
    }
  }

  /// Each element with the one before it, which for the first is `initial`.
  ///
  ///     1 2  combinePrevious(0)  (0, 1) (1, 2)
  @inlinable public consuming func combinePrevious(
    _ initial: Element
  ) -> Seq<(previous: Element, current: Element)> {
    startWith(initial).combinePrevious()
  }

  /// Each element but the first, with the one before it.
  ///
  ///     1 2 3  combinePrevious()  (1, 2) (2, 3)
  @inlinable public consuming func combinePrevious() -> Seq<(previous: Element, current: Element)> {
    pulling(Element?.none) { source, last in
      guard let previous = last ?? source.next(), let current = source.next() else { return nil }
      last = .some(current)
      return (previous, current)
    }
  }

  /// Each element with its position, counted from zero.
  ///
  ///     a b  enumerated()  (0, a) (1, b)
  @inlinable public consuming func enumerated() -> Seq<(offset: Int, element: Element)> {
    pulling(-1) { source, offset in
      guard let element = source.next() else { return nil }
      offset += 1
      return (offset, element)
    }
  }

  /// The same elements. `action` runs once for each, when it is computed.
  @inlinable public consuming func doOnNext(_ action: @escaping @Sendable (Element) -> Void) -> Seq
  {
    map { element in
      action(element)
      return element
    }
  }

  /// One element: the array of all of these. ``array`` gives it directly.
  ///
  ///     1 2 3  collect()  [1, 2, 3]
  @inlinable public consuming func collect() -> Seq<[Element]> {
    replaced { source in .just(source.read(upTo: .max)) }
  }

  /// Arrays of `count` elements; the last may be shorter. `count` must be positive.
  ///
  ///     1 2 3 4 5  chunks(of: 2)  [1, 2] [3, 4] [5]
  @inlinable public consuming func chunks(of count: Int) -> Seq<[Element]> {
    require(count > 0, "chunks: count must be positive")
    return pulling { source in
      let chunk = source.read(upTo: count)
      return chunk.isEmpty ? nil : chunk
    }
  }

  /// Consecutive sequences of `count` elements; the last may be shorter. `count` must be positive.
  ///
  /// Reading a window computes its first element, and all those of the windows before it.
  ///
  ///     1 2 3 4 5  windows(of: 2)  (1 2) (3 4) (5)
  @inlinable public consuming func windows(of count: Int) -> Seq<Seq> {
    require(count > 0, "windows: count must be positive")
    let isEager = isEager
    return pulling(0) { source, unread in
      source.skip(unread)
      unread = count
      let rest = Seq(node: source.remainder, isEager: isEager)
      source = rest.makeIterator()
      return rest.isEmpty ? nil : rest.take(count)
    }
  }
}

extension Seq where Element == Bool {
  /// The opposite of each element.
  ///
  ///     true false  not()  false true
  @inlinable public consuming func not() -> Seq { map { !$0 } }

  /// Whether both elements at each position are true. Ends with the shorter sequence.
  ///
  ///     true true  and(true false)  true false
  @inlinable public consuming func and(_ other: consuming Seq) -> Seq {
    zip(with: other).map { $0 && $1 }
  }

  /// Whether either element at each position is true. Ends with the shorter sequence.
  ///
  ///     false false  or(true false)  true false
  @inlinable public consuming func or(_ other: consuming Seq) -> Seq {
    zip(with: other).map { $0 || $1 }
  }
}

extension Seq.Iterator {
  @inlinable mutating func read(upTo count: Int) -> [Element] {
    var elements: [Element] = []
    while elements.count < count, let element = next() { elements.append(element) }
    return elements
  }

  @inlinable mutating func skip(_ count: Int) {
    var remaining = count
    while remaining > 0, next() != nil { remaining -= 1 }
  }
}
