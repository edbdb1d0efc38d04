import Dispatch
import Rill
import Synchronization

typealias Ints = Signal<Int, Never>

/// Counts values for as long as they are 0, 1, 2 and so on.
final class OrderedCount: Sendable {
  private let next = Atomic(0)
  private let ended = DispatchSemaphore(value: 0)

  /// How many values `signal` sent before it completed, or -1 if one was out of order.
  static func of(_ signal: Ints, during drive: () -> Void = {}) -> Int {
    let count = OrderedCount()
    signal.subscribe(onNext: { count.add($0) }, onCompleted: { count.end() })
    drive()
    return count.wait()
  }

  /// The same, for a `for await` loop that calls `each` with every value.
  static func awaiting(
    _ signal: Ints, each: @escaping @Sendable (Int) -> Void, during drive: () -> Void = {}
  ) -> Int {
    let (count, isListening) = (OrderedCount(), DispatchSemaphore(value: 0))
    Task {
      var values = signal.values.makeAsyncIterator()
      isListening.signal()
      while let value = await values.next() {
        each(value)
        count.add(value)
      }
      count.end()
    }
    isListening.wait()
    drive()
    return count.wait()
  }

  private func add(_ value: Int) {
    next.store(next.load(ordering: .relaxed) == value ? value + 1 : -1, ordering: .relaxed)
  }

  private func end() { ended.signal() }

  private func wait() -> Int {
    ended.wait()
    return next.load(ordering: .relaxed)
  }
}
