#if canImport(Combine)
  import Combine
  import Rill

  extension Cancellable {
    /// Keeps this until `lifetime` is deallocated, and then cancels it on that thread.
    public func dispose(with lifetime: Lifetime) {
      // Safe: Combine requires `cancel` to be thread-safe.
      nonisolated(unsafe) let cancellable: any Cancellable = self
      ActionDisposable { cancellable.cancel() }.dispose(with: lifetime)
    }
  }
#endif
