import Synchronization

/// A borrowed value of any type, which the kernel passes on without looking at it.
///
/// This is what lets the kernel be compiled once, not for each type in each client. A generic
/// function takes its argument by address. So does one that takes an `OpaqueValue`, since an
/// `Atomic` can be neither copied nor moved. The two kinds of function can therefore stand in for
/// each other, and the casts in this file are safe as long as both ends of a `Stage` agree on the
/// type. `Sink` and `Signal` see to that.
@usableFromInline
struct OpaqueValue: ~Copyable {
  private let word: Atomic<UInt64>

  /// The value whose bytes are at the start of `word`.
  init(word: UInt64) { self.word = Atomic(word) }

  /// Lends `value` to `body`.
  @inline(__always) static func lend<Value>(_ value: Value, to body: (borrowing OpaqueValue) -> Void)
  {
    withUnsafePointer(to: value) {
      body(UnsafeRawPointer($0).assumingMemoryBound(to: OpaqueValue.self).pointee)
    }
  }

  /// A copy of the value, which must be of that type.
  @inline(__always) borrowing func copy<Value>(as type: Value.Type) -> Value {
    withUnsafePointer(to: self) { UnsafeRawPointer($0).assumingMemoryBound(to: type).pointee }
  }
}

/// What a stage does with a value. It is shared by all subscriptions, and finds its state, and the
/// next stage, in the stage that it is given.
@usableFromInline
struct Step: @unchecked Sendable {  // Safe: the rules of `Sink` keep calls for one stage apart.
  /// A function that is stored, so that a cast leaves it as it is and adds no thunk.
  @usableFromInline
  struct Typed<Value> {
    @usableFromInline let call: (Value, Stage) -> Void

    @inlinable @_transparent init(_ call: @escaping (Value, Stage) -> Void) { self.call = call }
  }

  let call: (borrowing OpaqueValue, Stage) -> Void

  init(opaque call: @escaping (borrowing OpaqueValue, Stage) -> Void) { self.call = call }

  @inlinable @_transparent init<Value>(_ call: @escaping (Value, Stage) -> Void) {
    self = unsafeBitCast(Typed(call), to: Step.self)
  }

  @inlinable @_transparent func callAsFunction<Value>(_ value: Value, _ stage: Stage) {
    unsafeBitCast(self, to: Typed<Value>.self).call(value, stage)
  }

  static var passOn: Step { Step(opaque: { value, stage in stage.next!.send(value) }) }
  static var discard: Step { Step(opaque: { _, _ in }) }
}

/// A subscriber's handler of values, with its type and its actor set aside.
struct OpaqueHandler {
  private struct Isolated<Value> {
    let call: @isolated(any) @Sendable (Value) -> Void
  }

  let call: (borrowing OpaqueValue) -> Void

  /// The caller answers for calling the result on the handler's actor.
  @inline(__always) init<Value>(_ handler: @escaping @isolated(any) @Sendable (Value) -> Void) {
    self = unsafeBitCast(Isolated(call: handler), to: OpaqueHandler.self)
  }
}
