/// A signal that is made of others, kept as data so that `PlanRunner` can run any depth of it.
final class Plan: Recipe, @unchecked Sendable {  // Safe: `kind` changes only in `deinit`.
  /// Takes the place of a part that has failed, or gives the error to fail with instead.
  typealias Rescue = (any Error) -> Result<RawSignal, any Error>

  enum Kind {
    /// Each part after the one before has completed. Not empty.
    case concat([RawSignal])
    /// All parts at once. Not empty.
    case merge([RawSignal])
    /// The second part, after the first has completed. The first one's values are dropped.
    case after(RawSignal, RawSignal)
    case rescue(RawSignal, Rescue)
    case deferred(() -> RawSignal)
    /// The part, all of whose tasks have the task-locals of whoever subscribed to it.
    case asSubscriber(RawSignal)
  }

  private var storedKind: Kind?
  private let valueType: Any.Type

  init(_ kind: Kind, of valueType: Any.Type) {
    storedKind = kind
    self.valueType = valueType
  }

  deinit { FlatRelease.release(&storedKind) }

  var kind: Kind { storedKind! }

  override func start(_ stage: __owned Stage) {
    PlanRunner(stage, of: valueType).run(.start(RawSignal(self), under: nil))
  }
}

extension RawSignal {
  var plan: Plan.Kind? { (recipe as? Plan)?.kind }
}
