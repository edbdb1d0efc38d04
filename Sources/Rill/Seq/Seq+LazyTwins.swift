// The `Sequence` methods of these names build an array, or return a sequence whose `map` does, so
// they would hang on an endless `Seq`.
extension Seq {
  /// The same as ``take(_:)``.
  @inlinable public consuming func prefix(_ maxLength: Int) -> Seq {
    require(maxLength >= 0, "prefix: maxLength must not be negative")
    return take(maxLength)
  }

  /// The same as ``take(while:)``.
  @inlinable
  public consuming func prefix(while predicate: @escaping @Sendable (Element) -> Bool) -> Seq {
    take(while: predicate)
  }

  /// The same as ``takeLast(_:)``.
  @inlinable public consuming func suffix(_ maxLength: Int) -> Seq {
    require(maxLength >= 0, "suffix: maxLength must not be negative")
    return takeLast(maxLength)
  }

  /// The same as ``skip(_:)``.
  @inlinable public consuming func dropFirst(_ count: Int = 1) -> Seq {
    require(count >= 0, "dropFirst: count must not be negative")
    return skip(count)
  }

  /// The same as ``skip(while:)``.
  @inlinable
  public consuming func drop(while predicate: @escaping @Sendable (Element) -> Bool) -> Seq {
    skip(while: predicate)
  }

  /// All but the last `count` elements, reading that far ahead. `count` must not be negative.
  ///
  ///     1 2 3  dropLast()  1 2
  @inlinable public consuming func dropLast(_ count: Int = 1) -> Seq {
    require(count >= 0, "dropLast: count must not be negative")
    return pulling(RingBuffer<Element>()) { source, ahead in
      while let element = source.next() {
        ahead.append(element)
        if ahead.count > count { return ahead.popFirst() }
      }
      return nil
    }
  }

  /// The runs between separators, as `Sequence` splits them. `maxSplits` must not be negative.
  ///
  ///     1 0 2 3 0  split { $0 == 0 }  [1] [2, 3]
  @inlinable public consuming func split(
    maxSplits: Int = .max, omittingEmptySubsequences: Bool = true,
    whereSeparator isSeparator: @escaping @Sendable (Element) -> Bool
  ) -> Seq<[Element]> {
    require(maxSplits >= 0, "split: maxSplits must not be negative")
    return pulling((splits: 0, hasEnded: false)) { source, state in
      guard !state.hasEnded else { return nil }
      var run: [Element] = []
      while let element = source.next() {
        if state.splits == maxSplits || !isSeparator(element) {
          run.append(element)
        } else if !run.isEmpty || !omittingEmptySubsequences {
          state.splits += 1
          return run
        }
      }
      state.hasEnded = true
      return run.isEmpty && omittingEmptySubsequences ? nil : run
    }
  }

  /// The runs between elements that equal `separator`. `maxSplits` must not be negative.
  @inlinable public consuming func split(
    separator: Element, maxSplits: Int = .max, omittingEmptySubsequences: Bool = true
  ) -> Seq<[Element]> where Element: Equatable {
    split(maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences) {
      $0 == separator
    }
  }

  /// The elements from last to first. Reading one computes all.
  @inlinable public consuming func reversed() -> Seq { rearranged { $0.reverse() } }

  /// The elements in random order, the same for every reader. Reading one computes all.
  @inlinable public consuming func shuffled() -> Seq { rearranged { $0.shuffle() } }

  /// The elements in increasing order. Reading one computes all.
  @inlinable public consuming func sorted() -> Seq where Element: Comparable {
    rearranged { $0.sort() }
  }

  /// The elements in the given order. Reading one computes all.
  @inlinable public consuming func sorted(
    by areInIncreasingOrder: @escaping @Sendable (Element, Element) -> Bool
  ) -> Seq {
    rearranged { $0.sort(by: areInIncreasingOrder) }
  }

  @inlinable consuming func rearranged(_ rearrange: @escaping (inout [Element]) -> Void) -> Seq {
    replaced { source in
      var elements = source.read(upTo: .max)
      rearrange(&elements)
      return Seq(elements)
    }
  }
}
