extension Subscription {
  /// The subscription that a user's call at `fileID` and `line` gets back.
  @usableFromInline static func root(fileID: StaticString, line: UInt) -> Subscription {
    Subscription().tracked(fileID: fileID, line: line)
  }

  /// Marks this as a subscription that a user made at `fileID` and `line`.
  @usableFromInline func tracked(fileID: StaticString, line: UInt) -> Subscription {
    if isAnythingObserved { Census.enter(self, fileID: fileID, line: line) }
    return self
  }
}

extension Subscription {
  /// The end of a chain: releases upstream, runs the handler of the ending, and disposes.
  @inlinable @inline(__always) func conclude(_ handler: () -> Void) {
    // A clean-up may dispose, and then no handler starts.
    if close() && !isDisposed { handler() }
    dispose()
  }
}

extension Sink {
  /// A sink that calls a subscriber's handlers.
  @inlinable @inline(__always)
  static func handlers(
    _ subscription: Subscription, onNext: @escaping (Value) -> Void,
    onEnd: @escaping (Failure?) -> Void
  ) -> Sink {
    Sink(subscription, onNext: onNext) { failure in subscription.conclude { onEnd(failure) } }
  }

  /// Moves `handlers` to their actors. An ending with no actor of its own stays with the values.
  @inlinable @inline(never)
  func isolated(values: (any Actor)?, error: (any Actor)?, completion: (any Actor)?) -> Sink {
    let agree = (error == nil || error === values) && (completion == nil || completion === values)
    let sink = agree ? self : ending(onError: error, onCompletion: completion)
    return values.map(sink.hopping(to:)) ?? sink
  }

  /// The ending comes last, so a second hop for it alone keeps the order.
  @inlinable @inline(never)
  func ending(onError error: (any Actor)?, onCompletion completion: (any Actor)?) -> Sink {
    let input = subscription.makeChild()
    let failing = error.map(hopping(to:)) ?? self
    let completing = completion.map(hopping(to:)) ?? self
    return under(input.subscription) { failure in
      input.dispose()
      (failure == nil ? completing : failing).finish(failure)
    }
  }
}
