/// What a `MutableProperty` writes to: a cell, or a field of one.
///
/// Links and assignments hold this and not the property, which can therefore be freed.
protocol Storage<Value>: AnyObject, Sendable {
  associatedtype Value: Sendable

  /// Its lock guards the value, and `side`.
  var cell: Cell { get }
  var readOnly: Property<Value> { get }
  /// Only once the cell tags its edits.
  var side: Side { get }

  /// Changes the value and sends it, unless `admit` returns nil. See `Variable.commit`.
  func edit(admit: () -> EditTag?, change: (inout Value) -> Void)

  /// The value at the moment at which `alongside` runs, under the lock.
  func snapshot(_ alongside: () -> Void) -> Value
}

extension Storage {
  @inline(__always) func set(_ value: __owned Value) {
    // The old value is freed outside the lock.
    var replaced = value
    edit(admit: { EditTag() }, change: { swap(&$0, &replaced) })
    withExtendedLifetime(replaced) {}
  }
}

extension Variable: Storage {
  var cell: Cell { self }
  var readOnly: Property<Value> { Property(self) }
  var side: Side { wholeSide! }

  @inline(__always) func edit(admit: () -> EditTag?, change: (inout Value) -> Void) {
    let thread = GraphThread.current
    commit(on: thread, admit: admit, change: change)?.publish(on: thread)
  }
}

/// A part of another storage's value.
final class Field<Whole: Sendable, Value: Sendable>: Storage, @unchecked Sendable {
  let cell: Cell
  let readOnly: Property<Value>
  /// Safe: the cell's lock guards it.
  let side = Side(isField: true)
  private let whole: any Storage<Whole>
  private let path: any WritableKeyPath<Whole, Value> & Sendable

  init(_ path: any WritableKeyPath<Whole, Value> & Sendable, of whole: any Storage<Whole>) {
    (self.path, self.whole, cell) = (path, whole, whole.cell)
    let isSame = (Value.self as? any Equatable.Type).map { Self.comparison(of: $0) }
    readOnly = Property(
      Formula(inputs: [whole.readOnly.asInput], partOf: cell, isSame: isSame) {
        $0[0, as: Whole.self][keyPath: path]
      })
  }

  func edit(admit: () -> EditTag?, change: (inout Value) -> Void) {
    whole.edit(admit: admit) { change(&$0[keyPath: path]) }
  }

  func snapshot(_ alongside: () -> Void) -> Value { whole.snapshot(alongside)[keyPath: path] }

  private static func comparison<Same: Equatable>(of _: Same.Type) -> (Value, Value) -> Bool {
    // Safe: the two types are one.
    { $0 as! Same == $1 as! Same }
  }
}
