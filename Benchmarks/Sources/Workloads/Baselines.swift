import Synchronization

/// The same work with nothing but the standard library.
func measureBaselines() {
  measure("a plain loop", "chain", large) { n, t in
    let transform = opaque(triple)
    let isIncluded = opaque(isEven)
    let combine = opaque(add)
    let handle: (Int) -> Void = opaque { t.sum &+= $0 }
    var running = 0
    for i in 0..<n {
      let value = transform(i)
      guard isIncluded(value) else { continue }
      running = combine(running, value)
      handle(running)
    }
  }
  measure("a mutex", "subject", large) { n, t in
    let guarded = opaque(Guarded { t.sum &+= $0 })
    for i in 0..<n { guarded.call(i) }
  }
  measure("a mutex", "four-senders", large) { n, t in
    let guarded = opaque(Guarded { t.sum &+= $0 })
    onFourThreads { for i in 0..<n / 4 { guarded.call(i) } }
  }
  measure("AsyncStream", "for-await", small) { n, t in
    wait {
      let stream = AsyncStream<Int> { continuation in
        for i in 0..<n { continuation.yield(i) }
        continuation.finish()
      }
      for await x in stream { t.sum &+= x }
    }
  }
  measure("AsyncStream", "hop", small) { n, t in
    stream(n) { for await x in $0 { t.sum &+= x } }
  }
  measure("AsyncStream", "main-actor", small) { n, t in
    stream(n) { @MainActor in for await x in $0 { t.sum &+= x } }
  }
  measure("lazy sequences", "seq", large) { n, t in
    for x in opaque(opaque(0..<n).lazy.map(triple).filter(isEven)) { t.sum &+= x }
  }
}

/// Yields `count` values to a consumer in another task, and waits for that.
private func stream(_ count: Int, to consume: @escaping @Sendable (AsyncStream<Int>) async -> Void)
{
  let (stream, continuation) = AsyncStream<Int>.makeStream()
  wait {
    let consumer = Task.detached { await consume(stream) }
    for i in 0..<count { continuation.yield(i) }
    continuation.finish()
    await consumer.value
  }
}

/// A mutex around one call of a closure.
private final class Guarded: Sendable {
  private let mutex = Mutex(())
  private let handler: @Sendable (Int) -> Void

  init(_ handler: @escaping @Sendable (Int) -> Void) { self.handler = handler }

  func call(_ value: Int) { mutex.withLock { _ in handler(value) } }
}
