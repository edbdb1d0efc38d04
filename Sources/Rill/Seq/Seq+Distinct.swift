// Distinct.swift explains these overloads.
extension Seq {
  /// Leaves out each element that equals the one before it.
  ///
  ///     1 1 2 1  distinctUntilChanged()  1 2 1
  @inlinable public consuming func distinctUntilChanged() -> Seq where Element: Equatable {
    distinctUntilChanged { $0 }
  }

  /// Leaves out each element whose key equals that of the one before it.
  ///
  ///     1 3 2 5  distinctUntilChanged { $0 % 2 }  1 2 5
  @inlinable public consuming func distinctUntilChanged<Key: Equatable>(
    by key: @autoclosure () -> @Sendable (Element) -> Key
  ) -> Seq {
    filter(with: Key?.none) { [key = key()] previous, element in
      let current = Key?.some(key(element))
      defer { previous = current }
      return current != previous
    }
  }

  /// The same, with a key function that takes a tuple apart.
  @_disfavoredOverload public consuming func distinctUntilChanged<Key: Equatable>(
    by key: @escaping @Sendable (Element) -> Key
  ) -> Seq {
    distinctUntilChanged(by: key)
  }

  /// Leaves out each element that `isSame` as the last one that was kept, its first argument.
  ///
  ///     (1,2) (1,2) (2,1)  distinctUntilChanged(by: ==)  (1,2) (2,1)
  @_disfavoredOverload public consuming func distinctUntilChanged(
    by isSame: @escaping @Sendable (Element, Element) -> Bool
  ) -> Seq {
    filter(with: Element?.none) { last, element in
      if let last, isSame(last, element) { return false }
      last = .some(element)
      return true
    }
  }

  /// Leaves out each element that has occurred before. Remembers all that it has seen.
  ///
  ///     1 2 1 3  unique()  1 2 3
  @inlinable public consuming func unique() -> Seq where Element: Hashable { unique { $0 } }

  /// Leaves out each element whose key has occurred before. Remembers all the keys.
  ///
  ///     1 3 2 5  unique { $0 % 2 }  1 2
  @inlinable
  public consuming func unique<Key: Hashable>(by key: @autoclosure () -> @Sendable (Element) -> Key)
    -> Seq
  {
    filter(with: Set<Key>()) { [key = key()] seen, element in seen.insert(key(element)).inserted }
  }

  /// The same, with a key function that takes a tuple apart.
  @_disfavoredOverload public consuming func unique<Key: Hashable>(
    by key: @escaping @Sendable (Element) -> Key
  ) -> Seq {
    unique(by: key)
  }

  /// Leaves out each element that `isSame` as any that was kept. Compares it with all of those.
  ///
  ///     (1,2) (2,1) (1,2)  unique(by: ==)  (1,2) (2,1)
  @_disfavoredOverload public consuming func unique(
    by isSame: @escaping @Sendable (Element, Element) -> Bool
  ) -> Seq {
    filter(with: [Element]()) { kept, element in
      if kept.contains(where: { isSame($0, element) }) { return false }
      kept.append(element)
      return true
    }
  }
}
