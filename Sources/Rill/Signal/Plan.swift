/// A signal that is made of others and passes their values on unchanged.
@usableFromInline
enum Plan<Value: Sendable, Failure: Error> {
  @usableFromInline typealias Part = Signal<Value, Failure>

  /// Each part after the one before has completed. Not empty.
  case concat([Part])
  /// All parts at once. Not empty.
  case merge([Part])
  /// The part, after a signal that sends no value has completed.
  case after(Signal<Void, Failure>, Part)
  /// The part and, if it fails, what takes its place or the error to fail with instead.
  case rescue(Part, @Sendable (Failure) -> Result<Part, Failure>)
  case deferred(@Sendable () -> Part)
  /// A source that either finishes its sink, or calls `become` once with what takes its place.
  case relay(@Sendable (Sink<Value, Failure>, _ become: @escaping (Part) -> Void) -> Void)
}

extension Signal {
  @inlinable var plan: Plan<Value, Failure>? {
    if case .plan(let plan) = storage { plan.value } else { nil }
  }
}
