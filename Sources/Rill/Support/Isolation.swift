/// Makes an isolated function callable from synchronous code.
///
/// The casts are safe because isolation is no part of a synchronous function's calling convention.
/// The caller answers for being on the function's actor when it calls the result.
enum Unisolated {
  static func action(_ isolated: @escaping @isolated(any) @Sendable () -> Void) -> () -> Void {
    unsafeBitCast(isolated, to: (() -> Void).self)
  }

  static func function<Input, Output>(
    _ isolated: @escaping @isolated(any) @Sendable (Input) -> Output
  ) -> @Sendable (Input) -> Output {
    unsafeBitCast(isolated, to: (@Sendable (Input) -> Output).self)
  }

  static func method<Owner: Actor, Input>(
    _ isolated: @escaping @Sendable (isolated Owner, Input) -> Void
  ) -> (Owner, Input) -> Void {
    unsafeBitCast(isolated, to: ((Owner, Input) -> Void).self)
  }

  static func mainActorMethod<Owner, Input, Output>(
    _ isolated: @escaping @MainActor (Owner, Input) -> Output
  ) -> @Sendable (Owner, Input) -> Output {
    unsafeBitCast(isolated, to: (@Sendable (Owner, Input) -> Output).self)
  }
}
