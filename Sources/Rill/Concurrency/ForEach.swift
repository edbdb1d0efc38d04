extension SignalSource {
  /// Runs `body` for each value in a child task, `maxConcurrent` at a time, and waits for them all.
  ///
  /// ```swift
  /// try await batches.forEach(maxConcurrent: 4) { try await upload($0) }
  /// ```
  ///
  /// The tasks start in the order of the values, and a source that can wait is paused while they
  /// are behind. However this ends, the source has been released and every task has ended by then.
  ///
  /// - Throws: The first error of `body`, which cancels the other tasks; the source's error, after
  ///   all the values that came before it have been handled; or `CancellationError`.
  public nonisolated(nonsending) func forEach(
    maxConcurrent: Int = 1, _ body: @escaping @Sendable (Value) async throws -> Void
  ) async throws {
    require(maxConcurrent > 0, "forEach: maxConcurrent must be positive")
    try Task.checkCancellation()
    let (vacancies, vacate) = AsyncStream.makeStream(of: Void.self)
    // A group that a child has failed cancels its children, but not the loop that adds them.
    let (stop, hasFailed) = (Subject<Void, Never>(), Locked(false))
    let values = take(until: stop).values
    do {
      let failure = try await withThrowingDiscardingTaskGroup { group -> Failure? in
        var (values, vacancies) = (values.makeAsyncIterator(), vacancies.makeAsyncIterator())
        var unusedPlaces = maxConcurrent
        do throws(Failure) {
          while let value = try await values.next(isolation: #isolation) {
            if unusedPlaces > 0 {
              if maxConcurrent != .max { unusedPlaces -= 1 }
            } else if await vacancies.next(isolation: #isolation) == nil {
              break
            }
            guard !hasFailed.withLock({ $0 }), !Task.isCancelled else { break }
            group.addTask {
              do { try await body(value) } catch {
                hasFailed.withLock { $0 = true }
                vacate.finish()
                stop.send()
                throw error
              }
              if maxConcurrent != .max { vacate.yield() }
            }
          }
          return nil
        } catch { return error }
      }
      if let failure { throw failure }
    } catch  where !Task.isCancelled {
      throw error
    } catch {}
    try Task.checkCancellation()
  }
}
