/// One subscription to a `combineLatest` of any number of inputs. Its state belongs to the gate's
/// owner.
@usableFromInline
final class Combiner<Output: Sendable, Failure: Error> {
  @usableFromInline let sink: Sink<Output, Failure>
  @usableFromInline let junction: Junction
  @usableFromInline @exclusivity(unchecked) var emptySlots = 0
  @usableFromInline @exclusivity(unchecked) var running = 0

  @inlinable init(_ sink: Sink<Output, Failure>) {
    self.sink = sink
    junction = Junction(sink.subscription)
  }

  /// A place for one input's latest value. Make them all before starting any input.
  @inlinable func makeSlot<Value>(of type: Value.Type) -> Confined<Value?> {
    emptySlots += 1
    running += 1
    return Confined(nil)
  }

  @inlinable @inline(__always) func latest<Value>(in slot: Confined<Value?>) -> Value {
    slot.value!
  }

  /// `combine` reads every slot, and is called only when all are filled.
  @inlinable @inline(__always)
  func start<Value>(
    _ source: Signal<Value, Failure>, into slot: Confined<Value?>, combine: @escaping () -> Output
  ) {
    junction.start(source) { [self] value in
      if case .none = slot.value { emptySlots &-= 1 }
      slot.value = .some(value)
      if emptySlots == 0 { sink.send(combine()) }
    } onEnd: { [self] failure in
      running -= 1
      if failure != nil || running == 0 { sink.finish(failure) }
    }
  }
}
