import Dispatch
import Rill
import RillTesting
import Testing

/// Edits and reads on one thread, while another thread's batch is open.
@Suite struct OpenBatchTests {
  @Test func aReadOfTheBatchsValuesLeavesSubscribersValuesInStep() async {
    let (usesSecond, first, second) = (
      MutableProperty(false), MutableProperty(1), MutableProperty(2)
    )
    let chosen = Property.computed { usesSecond.value ? second.value : first.value }
    let copy = chosen.derived { $0 }
    let all = Property.computed { [first.value, chosen.value, copy.value] }
    let seen = all.record()
    defer { seen.dispose() }
    let (isOpen, mayClose) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))
    await onThreads(2) { thread in
      guard thread == 1 else {
        return withBatchedUpdates {
          usesSecond.value = true
          isOpen.signal()
          mayClose.wait()
        }
      }
      isOpen.wait()
      first.value = 3
      // This sees the batch's write, and so no longer depends on `first`. Subscribers still do.
      _ = chosen.value
      first.value = 4
      mayClose.signal()
    }
    #expect(seen.values == [[1, 1, 1], [3, 3, 3], [4, 4, 4], [4, 2, 2]])
  }
}
