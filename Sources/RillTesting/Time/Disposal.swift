import Rill

extension CompoundDisposable {
  /// Returns when this has been disposed. Cancelling the task disposes it.
  nonisolated(nonsending) func disposal() async {
    await withTaskCancellationHandler {
      await withCheckedContinuation { waiter in add(ActionDisposable { waiter.resume() }) }
    } onCancel: {
      dispose()
    }
  }
}
