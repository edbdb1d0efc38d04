/// A signal's values as an async sequence. Each iterator is a subscription of its own.
public struct SignalValues<Value: Sendable, Failure: Error>: AsyncSequence, Sendable {
  /// What the signal sends.
  public typealias Element = Value

  @usableFromInline let source: Signal<Value, Failure>
  @usableFromInline let readAhead: Int?

  @inlinable init(_ source: Signal<Value, Failure>, readAhead: Int?) {
    self.source = source
    self.readAhead = readAhead
  }

  /// Subscribes at once, so that nothing sent before the first call of `next` is lost.
  @inlinable public func makeAsyncIterator() -> AsyncIterator {
    let queue = ValueQueue<Value, Failure>(limit: readAhead)
    queue.start(source)
    return AsyncIterator(Reader(queue))
  }

  /// One subscription. It ends when the iterator is dropped, or its task is cancelled.
  public struct AsyncIterator: AsyncIteratorProtocol {
    @usableFromInline let reader: Reader

    @inlinable init(_ reader: Reader) { self.reader = reader }

    /// The next value, or nil once the signal has ended or the task is cancelled.
    ///
    /// An error is thrown once, after the values that were sent before it.
    @inlinable @inline(__always)
    public mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure)
      -> Value?
    {
      if let value = reader.nextWithoutWaiting() { return value }
      return try await reader.next(isolation: actor)
    }
  }

  /// The iterator's side of the queue. The source does not hold it, so its `deinit` can dispose.
  @usableFromInline
  final class Reader {
    @usableFromInline let queue: ValueQueue<Value, Failure>
    // Safe: an iterator is not `Sendable`, and no user code runs during an access.
    @usableFromInline @exclusivity(unchecked) var batch = RingBuffer<Value>()
    @usableFromInline @exclusivity(unchecked) var budget = DrainBudget.realTime()

    @inlinable init(_ queue: ValueQueue<Value, Failure>) { self.queue = queue }

    @inlinable deinit { queue.cancel() }

    @inlinable @inline(__always) func nextWithoutWaiting() -> Value? {
      budget.spend() || Task.isCancelled ? nil : batch.popFirst()
    }

    @inlinable func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Value? {
      while true {
        if budget.isSpent {
          await yieldTurn()
          budget.renew()
        }
        guard !Task.isCancelled else { return finish() }
        if let value = batch.popFirst() { return value }
        switch queue.refill(&batch) {
        case .values: break
        case .pausedSource:
          queue.resumeSource()
          budget.check()
        case .nothing:
          await queue.wait(isolation: actor)
          budget.renew()
        case .ending(nil): return finish()
        case .ending(let failure?):
          _ = finish()
          throw failure
        }
      }
    }

    @inlinable func finish() -> Value? {
      queue.cancel()
      _ = batch.takeAll()
      return nil
    }
  }
}

@available(*, unavailable)
extension SignalValues.AsyncIterator: Sendable {}

extension SignalSource {
  /// The values, for `for await`. Loses nothing.
  ///
  /// A source that can wait is paused while the loop is behind. An error is thrown after the values
  /// that came before it. The subscription is disposed when the loop is left or cancelled.
  @inlinable public var values: SignalValues<Value, Failure> {
    SignalValues(signal, readAhead: Valve.highWaterMark)
  }

  /// The values, for `for await`. Of those sent while the loop is busy, keeps the last `count`.
  ///
  /// The source is never paused. An error is thrown after the values that were kept.
  @inlinable public func values(keepingNewest count: Int) -> SignalValues<Value, Failure> {
    require(count > 0, "values: keepingNewest must be positive")
    return SignalValues(buffering(count, .dropOldest, errorWaits: true), readAhead: 0)
  }

  /// The values, for `for await`. Of those sent while the loop is busy, keeps the first `count`.
  ///
  /// The source is never paused. An error is thrown after the values that were kept.
  @inlinable public func values(keepingOldest count: Int) -> SignalValues<Value, Failure> {
    require(count > 0, "values: keepingOldest must be positive")
    return SignalValues(buffering(count, .dropNewest, errorWaits: true), readAhead: 0)
  }
}
