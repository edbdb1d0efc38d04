extension Signal {
  /// Follows one signal while the latest value of `condition` is true, and another while it is not.
  ///
  /// ```text
  /// condition  -T----F---|
  /// then        -a-a-a-
  /// else             -b---b|
  /// if         --a-a--b---b|
  /// ```
  ///
  /// Every value of `condition` subscribes afresh, even to the same branch. Completes when the
  /// condition and the present branch have. An error from either is passed on at once.
  public static func `if`(
    _ condition: some SignalSource<Bool, Failure>, then whenTrue: Self, else whenFalse: Self
  ) -> Self {
    condition.flatMapLatest { $0 ? whenTrue : whenFalse }
  }

  /// Follows one of two signals, by a condition that cannot fail, such as a property.
  @_disfavoredOverload public static func `if`(
    _ condition: some SignalSource<Bool, Never>, then whenTrue: Self, else whenFalse: Self
  ) -> Self {
    .if(condition.setFailureType(to: Failure.self), then: whenTrue, else: whenFalse)
  }

  /// Follows the signal in `cases` for the latest value of `key`, or `fallback` if there is none.
  ///
  /// ```text
  /// key       -1----9---|
  /// cases[1]   -a-a-a-
  /// default         -x---x|
  /// switch    --a-a--x---x|
  /// ```
  ///
  /// Every value of `key` subscribes afresh, even to the same case. Completes when the key and the
  /// present case have. An error from either is passed on at once.
  public static func `switch`<Key: Hashable>(
    _ key: some SignalSource<Key, Failure>, cases: [Key: Self], default fallback: Self
  ) -> Self {
    key.flatMapLatest { cases[$0] ?? fallback }
  }

  /// Follows one of several signals, by a key that cannot fail, such as a property.
  @_disfavoredOverload public static func `switch`<Key: Hashable>(
    _ key: some SignalSource<Key, Never>, cases: [Key: Self], default fallback: Self
  ) -> Self {
    .switch(key.setFailureType(to: Failure.self), cases: cases, default: fallback)
  }
}
