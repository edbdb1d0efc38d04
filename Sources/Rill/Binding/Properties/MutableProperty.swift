import Observation

/// A value that can be set, read and followed from any thread.
///
/// ```swift
/// let count = MutableProperty(0)
/// count.subscribe { print($0) }  // 0
/// count.value = 1  // 1
/// count.modify { $0 += 1 }  // 2
/// ```
///
/// Subscriptions, links and derived properties do not keep it alive. When it is freed its
/// subscribers are let go without an event, and what was derived from it keeps its last value.
public final class MutableProperty<Value: Sendable>: PropertyProtocol {
  @usableFromInline let cell: Cell<Value>

  /// Makes a property whose value is `initial`.
  @inlinable public init(_ initial: Value) { cell = Cell(initial) }

  @inlinable deinit { cell.abandon() }

  /// The current value. Reading it takes part in Observation.
  ///
  /// A new value reads back at once, even while its delivery is queued behind another.
  /// `value += 1` is a read and then a write: between threads, use ``modify(_:)``.
  @inlinable public var value: Value {
    get { cell.current.value }
    set { cell.set(newValue) }
  }

  /// The current value, then each later one.
  @inlinable public var signal: Signal<Value, Never> { cell.signal }

  /// The same value and changes, with no way to set them.
  public var readOnly: Property<Value> { Property(cell) }

  /// Changes the value in place, in one atomic step, and then sends it.
  ///
  /// `change` runs under the property's lock, so keep it short and leave other properties alone.
  /// To read, set or subscribe to this property inside it is a bug, and stops the program. If it
  /// throws, the value is kept and sent as `change` left it.
  ///
  /// - Returns: What `change` returns.
  @inlinable @discardableResult
  public func modify<Result, Thrown: Error>(
    _ change: (inout Value) throws(Thrown) -> Result
  ) throws(Thrown) -> Result {
    try cell.modify(change)
  }
}
