extension SignalSource {
  /// Drops each value that is equal to the one before it.
  ///
  /// ```text
  /// source                  -a-a-b-a-|
  /// distinctUntilChanged()  -a---b-a-|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable public func distinctUntilChanged() -> Signal<Value, Failure> where Value: Equatable {
    distinctUntilChanged { $0 }
  }

  /// Drops each value whose key is equal to that of the value before it.
  ///
  /// ```text
  /// source                           -1-3-4-5-|
  /// distinctUntilChanged { $0 % 2 }  -1---4-5-|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable
  public func distinctUntilChanged<Key: Equatable & SendableMetatype>(
    by key: @escaping @Sendable (Value) -> Key
  ) -> Signal<Value, Failure> {
    lift(state: Key?.none) { last, value, output in
      let current = Key?.some(key(value))
      if exchange(&last, with: current) != current { output.send(value) }
    }
  }

  /// Drops each value that has been sent before. It remembers them all.
  ///
  /// ```text
  /// source    -a-b-a-c-|
  /// unique()  -a-b---c-|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable public func unique() -> Signal<Value, Failure> where Value: Hashable { unique { $0 } }

  /// Drops each value whose key has been seen before. It remembers every key.
  ///
  /// ```text
  /// source             -1-3-4-5-|
  /// unique { $0 % 2 }  -1---4---|
  /// ```
  ///
  /// An error or completion is passed on.
  @inlinable
  public func unique<Key: Hashable & SendableMetatype>(by key: @escaping @Sendable (Value) -> Key)
    -> Signal<Value, Failure>
  {
    lift(state: Set<Key>()) { seen, value, output in
      if seen.insert(key(value)).inserted { output.send(value) }
    }
  }
}
