extension Signal {
  /// Runs `work` in a task of its own for each subscription, sends its result, and completes.
  ///
  /// If `work` throws, the signal fails. Disposal cancels the task.
  @inlinable
  public static func task(_ work: @escaping @Sendable () async throws(Failure) -> Value) -> Self {
    Signal(source: { sink in
      sink.subscription.runTask {
        do throws(Failure) { sink.finish(with: try await work()) } catch { sink.finish(error) }
      }
    })
  }

  /// Runs `produce` in a task of its own for each subscription, and completes when it returns.
  ///
  /// ```swift
  /// Signal<Page, any Error>.stream { subscriber in
  ///   while !subscriber.isDisposed, let page = try await api.nextPage() {
  ///     subscriber.send(page)
  ///     await subscriber.ready()
  ///   }
  /// }
  /// ```
  ///
  /// If `produce` throws, the signal fails. Disposal cancels the task.
  @inlinable public static func stream(
    _ produce: @escaping @Sendable (Subscriber<Value, Failure>) async throws(Failure) -> Void
  ) -> Self {
    Signal(source: { sink in
      let subscriber = Subscriber(sink)
      sink.subscription.runTask {
        do throws(Failure) {
          try await produce(subscriber)
          subscriber.complete()
        } catch {
          subscriber.fail(error)
        }
      }
    })
  }

  /// Sends the elements of an async sequence, and ends as it does.
  ///
  /// Each subscription makes an iterator before `subscribe` returns, and reads it in a task, no
  /// further than downstream has room for. Disposal cancels the task.
  @inlinable public static func from<S: AsyncSequence & Sendable>(_ values: S) -> Self
  where S.Element == Value, S.Failure == Failure {
    Signal(source: { sink in
      // Safe: from here on, only the task uses the iterator.
      let iterator = Transfer(
        Confined<S.AsyncIterator?>(Interrupter.forAnotherTask { values.makeAsyncIterator() }))
      sink.subscription.runTask { await sink.sendAll(awaiting: iterator.value.value.take()!) }
    })
  }
}

extension Sink {
  @inlinable
  nonisolated(nonsending)
    func sendAll<Values: AsyncIteratorProtocol>(awaiting values: consuming Values) async
  where Values.Element == Value, Values.Failure == Failure {
    var values = consume values
    var budget = DrainBudget.realTime()
    do throws(Failure) {
      // A sequence learns of cancellation inside `next`, so it is called even if that came early.
      repeat {
        if subscription.isPaused { await subscription.ready(behind: subscription.valve) }
        guard let value = try await values.next(isolation: #isolation) else { return finish() }
        send(value)
        if budget.spend() {
          await yieldTurn()
          budget.renew()
        }
      } while !isClosed
    } catch {
      finish(error)
    }
  }
}

extension Subscription {
  /// Starts a task that is cancelled when this closes.
  @usableFromInline func runTask(_ work: @escaping @Sendable () async -> Void) {
    let task = spawn(work)
    onClose { task.cancel() }
  }
}

extension DrainBudget {
  @usableFromInline static func realTime() -> DrainBudget {
    let origin = ContinuousClock.now
    return DrainBudget { .now - origin }
  }
}
