/// Makes an isolated function callable from synchronous code.
///
/// The casts are safe because isolation is no part of a synchronous function's calling convention.
/// The caller answers for being on the function's actor when it calls the result.
@usableFromInline
enum Unisolated {
  // A bare function passes through a generic cast in two thunks, each an allocation and a call for
  // every event (workloads `fan-out` and `subscribe`). A stored one is cast as it is.
  @usableFromInline
  struct Isolated<Input> {
    @usableFromInline let call: @isolated(any) @Sendable (Input) -> Void

    @inlinable init(_ call: @escaping @isolated(any) @Sendable (Input) -> Void) { self.call = call }
  }

  @usableFromInline
  struct Plain<Input> {
    @usableFromInline let call: (Input) -> Void
  }

  @inlinable @inline(__always)
  static func function<Input>(
    _ isolated: @escaping @isolated(any) @Sendable (Input) -> Void
  ) -> (Input) -> Void {
    unsafeBitCast(Isolated(isolated), to: Plain<Input>.self).call
  }

  @inlinable @inline(__always)
  static func action(_ isolated: @escaping @isolated(any) @Sendable () -> Void) -> () -> Void {
    unsafeBitCast(isolated, to: (() -> Void).self)
  }

  @inlinable
  static func transform<Input, Output>(
    _ isolated: @escaping @isolated(any) @Sendable (Input) -> Output
  ) -> @Sendable (Input) -> Output {
    unsafeBitCast(isolated, to: (@Sendable (Input) -> Output).self)
  }

  @inlinable
  static func method<Owner: Actor, Input>(
    _ isolated: @escaping @Sendable (isolated Owner, Input) -> Void
  ) -> (Owner, Input) -> Void {
    unsafeBitCast(isolated, to: ((Owner, Input) -> Void).self)
  }

  @inlinable
  static func mainActorMethod<Owner, Input>(
    _ isolated: @escaping @MainActor (Owner, Input) -> Void
  ) -> (Owner, Input) -> Void {
    unsafeBitCast(isolated, to: ((Owner, Input) -> Void).self)
  }
}
