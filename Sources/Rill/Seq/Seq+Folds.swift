// `Sequence` has most of these, with the same results. Its versions borrow the sequence, which
// keeps every element in memory until they return.
extension Seq {
  /// The left fold: combines the elements from first to last.
  ///
  ///     1 2 3  reduce(0, -)  ((0 - 1) - 2) - 3
  @inlinable public consuming func reduce<Result>(
    _ initial: Result, _ next: (Result, Element) throws -> Result
  ) rethrows -> Result {
    try reduce(into: initial) { $0 = try next($0, $1) }
  }

  /// The left fold, changing its result in place.
  @inlinable public consuming func reduce<Result>(
    into initial: consuming Result, _ update: (inout Result, Element) throws -> Void
  ) rethrows -> Result {
    var source = makeIterator()
    var result = consume initial
    while let element = source.next() { try update(&result, element) }
    return result
  }

  /// The right fold: combines the first element with the fold of the others.
  ///
  /// That fold is computed each time `rest` is called, so `combine` can end an endless sequence by
  /// not calling it, or build a lazy result with `Seq.deferred(rest)`. Calling it inside `combine`
  /// is recursion, and takes stack for each element; `reversed().reduce` takes none.
  ///
  ///     1 2 3  foldRight(0) { $0 - $1() }  1 - (2 - (3 - 0))
  @inlinable public consuming func foldRight<Result: Sendable>(
    _ initial: Result,
    _ combine: @escaping @Sendable (Element, _ rest: @escaping @Sendable () -> Result) -> Result
  ) -> Result {
    var source = makeIterator()
    guard let element = source.next() else { return initial }
    let others = Seq(node: source.remainder)
    return combine(element) { others.foldRight(initial, combine) }
  }

  /// Calls `body` with each element in turn.
  @inlinable public consuming func forEach(_ body: (Element) throws -> Void) rethrows {
    try reduce(into: ()) { try body($1) }
  }

  /// The first element that satisfies `predicate`, or nil. Computes no later one.
  @inlinable
  public consuming func first(where predicate: (Element) throws -> Bool) rethrows -> Element? {
    var source = makeIterator()
    while let element = source.next() {
      if try predicate(element) { return .some(element) }
    }
    return nil
  }

  /// Whether an element satisfies `predicate`. Stops at the first that does.
  @inlinable
  public consuming func contains(where predicate: (Element) throws -> Bool) rethrows -> Bool {
    try first(where: predicate) != nil
  }

  /// Whether an element equals `element`. Stops at the first that does.
  @inlinable public consuming func contains(_ element: Element) -> Bool where Element: Equatable {
    contains { $0 == element }
  }

  /// Whether every element satisfies `predicate`. Stops at the first that does not.
  @inlinable
  public consuming func allSatisfy(_ predicate: (Element) throws -> Bool) rethrows -> Bool {
    try !contains { try !predicate($0) }
  }

  /// How many elements satisfy `predicate`.
  @inlinable public consuming func count(where predicate: (Element) throws -> Bool) rethrows -> Int
  {
    try reduce(0) { try predicate($1) ? $0 + 1 : $0 }
  }

  /// The first of the least elements, or nil if there are none.
  @inlinable public consuming func min(
    by areInIncreasingOrder: (Element, Element) throws -> Bool
  ) rethrows -> Element? {
    try reduce(into: Element?.none) { least, element in
      if let least, try !areInIncreasingOrder(element, least) { return }
      least = .some(element)
    }
  }

  /// The first of the greatest elements, or nil if there are none.
  @inlinable public consuming func max(
    by areInIncreasingOrder: (Element, Element) throws -> Bool
  ) rethrows -> Element? {
    try self.min { try areInIncreasingOrder($1, $0) }
  }

  /// The least element, or nil if there are none.
  @inlinable public consuming func min() -> Element? where Element: Comparable { self.min(by: <) }

  /// The greatest element, or nil if there are none.
  @inlinable public consuming func max() -> Element? where Element: Comparable { self.max(by: <) }
}
