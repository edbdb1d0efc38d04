extension Signal {
  /// Runs `work` in a task of its own for each subscription, sends its result, and completes.
  ///
  /// If `work` throws, the signal fails. Disposal cancels the task.
  @inlinable
  public static func task(_ work: @escaping @Sendable () async throws(Failure) -> Value) -> Self {
    Signal(source: { sink in
      let task = spawn {
        do throws(Failure) { sink.finish(with: try await work()) } catch { sink.finish(error) }
      }
      sink.subscription.onClose { task.cancel() }
    })
  }
}
