import Observation

/// A value that changes over time, and that its holder can read and follow but not set.
///
/// ```text
/// value  a--b---c--
/// joins       ^
/// gets   -----b-c--
/// ```
public final class Property<Value: Sendable>: PropertyProtocol {
  let formula: Formula<Value>
  /// Where the value is stored, unless it is derived.
  private let cell: Cell<Value>?

  /// The current value, then each later one.
  public let signal: Signal<Value, Never>

  /// Makes a property that is `initial` until `changes` sends a value, and then its latest.
  ///
  /// It subscribes at once, and stays subscribed while it is held, has subscribers, or has a
  /// property derived from it. When `changes` completes, the last value stays.
  public convenience init(
    initial: Value, then changes: some SignalSource<Value, Never>,
    fileID: StaticString = #fileID, line: UInt = #line
  ) {
    let writer = MutableProperty(initial)
    let keeper = Lifetime()
    let subscription = Subscription.root(fileID: fileID, line: line)
    subscription.dispose(with: keeper)
    self.init(writer.cell, keeping: keeper)
    // Only the source holds the writer, so subscribers are let go when it can send no more.
    changes.signal.start(.handlers(subscription, onNext: { writer.value = $0 }, onEnd: { _ in }))
  }

  /// Makes a property that never changes.
  public convenience init(constant value: Value) { self.init(Formula(inputs: []) { _ in value }) }

  /// Makes a property whose value is always `transform` of the values of `properties`.
  ///
  /// This is ``PropertyProtocol/combined(with:_:)`` for any number of properties.
  public convenience init<each Source: PropertyProtocol>(
    combining properties: repeat each Source,
    transform: @escaping @Sendable (repeat (each Source).Value) -> Value
  ) {
    var inputs: [FormulaInput] = []
    let parts = (repeat (each properties).readOnly.formula.part(among: &inputs))
    self.init(.remembering(inputs: inputs) { transform(repeat (each parts).evaluate($0)) })
  }

  init(_ formula: Formula<Value>) {
    self.formula = formula
    cell = nil
    signal = formula.signal
  }

  init(_ cell: Cell<Value>, keeping keeper: Lifetime? = nil) {
    formula = Formula(cell, keeping: keeper)
    self.cell = cell
    signal = cell.signal.keeping(keeper)
  }

  /// The current value. Reading it takes part in Observation.
  public var value: Value {
    if let cell { cell.current.value } else { formula.value }
  }

  /// The property itself.
  public var readOnly: Property<Value> { self }
}
