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

  /// Changes the value and sends it, unless `admit` returns nil. See `Cell.commit`.
  func edit(admit: () -> EditTag?, change: (inout Value) -> Void)

  func set(_ value: Value)

  /// Sends the current value, which has no tag, and then each edit.
  func followEdits(_ sink: Sink<(value: Value, tag: EditTag?), Never>)

  /// The value at the moment at which `alongside` runs, under the lock.
  func snapshot(_ alongside: () -> Void) -> Value
}

extension Storage {
  /// An edit that sets the value. The old one is freed outside the lock.
  func replace(with value: Value, admit: () -> EditTag? = { EditTag() }) {
    var replaced = value
    edit(admit: admit) { swap(&$0, &replaced) }
    withExtendedLifetime(replaced) {}
  }
}

extension Variable: Storage {
  var cell: Cell { self }
  var readOnly: Property<Value> { Property(self) }
  var side: Side { wholeSide! }

  @inline(__always) func edit(admit: () -> EditTag?, change: (inout Value) -> Void) {
    editVersion(admit: admit) { version in
      version.withStored { (stored: Stored<Value>) in change(&stored.value) }
    }
  }

  func snapshot(_ alongside: () -> Void) -> Value {
    withLock {
      alongside()
      return newest.value(as: Value.self)
    }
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
        $0.value(at: 0, as: Whole.self)[keyPath: path]
      })
  }

  func edit(admit: () -> EditTag?, change: (inout Value) -> Void) {
    whole.edit(admit: admit) { change(&$0[keyPath: path]) }
  }

  func set(_ value: Value) { replace(with: value) }

  func followEdits(_ sink: Sink<(value: Value, tag: EditTag?), Never>) {
    let follower: Sink<PropertyEvent, Never> = sink.receiving { [self] event in
      // A field learns only from its events that an edit of the whole has changed it.
      if let tag = event.tag { cell.withLock { side.notice(tag) } }
      sink.send((event.version.value(as: Value.self), event.tag))
    }
    readOnly.follow(follower.stage, sendsEvents: true)
  }

  func snapshot(_ alongside: () -> Void) -> Value { whole.snapshot(alongside)[keyPath: path] }

  private static func comparison<Same: Equatable>(of _: Same.Type) -> (Value, Value) -> Bool {
    // Safe: the two types are one.
    { $0 as! Same == $1 as! Same }
  }
}
