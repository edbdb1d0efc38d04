extension SignalSource {
  /// Runs `body` for each value in a child task, `maxConcurrent` at a time, and waits for them all.
  ///
  /// ```swift
  /// try await batches.forEach(maxConcurrent: 4) { try await upload($0) }
  /// ```
  ///
  /// The tasks are made in the order of the values, and a source that can wait is paused while they
  /// are behind. However this ends, the source has been released and every task has ended by then.
  ///
  /// - Throws: The first error of `body`, which cancels the other tasks; the source's error, after
  ///   all the values that came before it have been handled; or `CancellationError`.
  public nonisolated(nonsending) func forEach(
    maxConcurrent: Int = 1, _ body: @escaping @Sendable (Value) async throws -> Void
  ) async throws {
    require(maxConcurrent > 0, "forEach: maxConcurrent must be positive")
    try Task.checkCancellation()
    let error = await signal.runChildren(limit: maxConcurrent, isolation: #isolation, body)
    try Task.checkCancellation()
    if let error { throw error }
  }
}

extension Signal {
  /// Returns the first error of `body`, or else that of the source.
  ///
  /// The group's closure stays on the caller's actor, and the source with it, only because it
  /// captures `isolation`.
  fileprivate func runChildren(
    limit: Int, isolation: isolated (any Actor)?,
    _ body: @escaping @Sendable (Value) async throws -> Void
  ) async -> (any Error)? {
    let (vacancies, vacate) = AsyncStream.makeStream(of: Void.self)
    // A group that a child has failed cancels its children, but not the loop that adds them.
    let (stop, firstError) = (Subject<Void, Never>(), Locked<(any Error)?>(nil))
    let sourceError = try? await withThrowingDiscardingTaskGroup { group -> Failure? in
      var values = take(until: stop).values.makeAsyncIterator()
      var (vacancies, unusedPlaces) = (vacancies.makeAsyncIterator(), limit)
      do throws(Failure) {
        while let value = try await values.next(isolation: isolation) {
          if unusedPlaces > 0 {
            if limit != .max { unusedPlaces -= 1 }
          } else if await vacancies.next(isolation: isolation) == nil {
            break
          }
          guard firstError.withLock({ $0 == nil }), !Task.isCancelled else { break }
          group.addTask {
            do { try await body(value) } catch {
              // Before the source is released, which may be what makes a sibling fail.
              firstError.withLock { $0 = $0 ?? error }
              vacate.finish()
              stop.send()
              throw error
            }
            if limit != .max { vacate.yield() }
          }
        }
        return nil
      } catch { return error }
    }
    return firstError.withLock { $0 } ?? sourceError
  }
}
