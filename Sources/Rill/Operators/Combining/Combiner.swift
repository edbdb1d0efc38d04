/// One subscription to a `combineLatest` of any number of inputs. Its state belongs to the gate's
/// owner.
final class Combiner {
  /// The latest value of one input. Unlike an optional, it is quick without being specialised.
  final class Slot<Value> {
    fileprivate let latest = RingBuffer<Value>()

    @inline(__always) var value: Value { latest[0] }
  }

  private let output: Stage
  private let junction: Junction
  @exclusivity(unchecked) private var emptySlots = 0
  private(set) var running = 0

  init(_ output: Stage) {
    self.output = output
    junction = Junction(output.subscription)
  }

  /// A place for one input's latest value. Make them all before starting any input.
  func makeSlot<Value>(of type: Value.Type) -> Slot<Value> {
    emptySlots += 1
    running += 1
    return Slot()
  }

  func latest<Value>(in slot: Slot<Value>) -> Value { slot.value }

  /// `send` reads every slot, and is called only when all are filled.
  @inline(__always) func start<Value, Failure>(
    _ source: Signal<Value, Failure>, into slot: Slot<Value>, send: @escaping () -> Void
  ) {
    source.start(
      junction.sink { [self, latest = slot.latest] value in
        if latest.isEmpty {
          emptySlots &-= 1
          latest.append(value)
        } else {
          latest[0] = value
        }
        if emptySlots == 0 { send() }
      } onEnd: { [self] failure in
        running -= 1
        if failure != nil || running == 0 { output.finish(failure) }
      })
  }
}
