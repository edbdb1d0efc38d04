/// Mutable state that only one event at a time can reach: that of a single-input operator, or
/// state behind a gate.
///
/// A captured `var` would do, but pays for an exclusivity check on every event (workload `chain`).
/// Skipping the check is safe because events never overlap or nest.
@usableFromInline
final class Confined<State> {
  @usableFromInline @exclusivity(unchecked) var value: State

  @inlinable init(_ value: State) { self.value = value }
}

/// Carries a value that is not `Sendable` to another thread.
///
/// Safe only where the receiver is the sole user from then on, or a gate serialises all uses.
@usableFromInline
struct Transfer<Value>: @unchecked Sendable {
  @usableFromInline let value: Value

  @inlinable init(_ value: Value) { self.value = value }
}

/// Runs an action once: when told to, or else when it is freed.
final class DeinitAction: Sendable {
  private let action: Locked<(() -> Void)?>

  init(_ action: @escaping () -> Void) { self.action = Locked(action) }

  deinit { run() }

  func run() { action.withLock { $0.take() }?() }

  func cancel() { withExtendedLifetime(action.withLock { $0.take() }) {} }
}

/// Lends `object` to `body` without counting a reference, which costs more than a short `body`.
///
/// Safe only if something else holds the object throughout.
/// As a plain argument, it would be counted for the length of the call.
@_transparent func borrow<Object: AnyObject, Result>(
  _ object: @autoclosure () -> Object, _ body: (Object) throws -> Result
) rethrows -> Result {
  let reference = Unmanaged.passUnretained(object())
  return try reference.lend(body)
}

extension Unmanaged {
  /// `borrow`, for a reference that is stored unmanaged.
  ///
  /// It rethrows only because converting `body` would keep it from being inlined (workload `chain`).
  @inlinable @_transparent
  func lend<Result>(_ body: (Instance) throws -> Result) rethrows -> Result {
    try _withUnsafeGuaranteedRef(body)
  }

  @_transparent func isSame(as object: Instance) -> Bool {
    toOpaque() == Unmanaged.passUnretained(object).toOpaque()
  }
}
