import Rill
import RillTesting
import Testing

@Suite(.timeLimit(.minutes(10))) struct AwaitingTests {
  enum Wait: CaseIterable {
    case first, last, all, completion

    /// What the wait returns, as an array, or nil if it has no result.
    func result<Failure>(of signal: Signal<Int, Failure>) async throws(Failure) -> [Int]? {
      switch self {
      case .first: try await signal.firstValue().map { [$0] }
      case .last: try await signal.lastValue().map { [$0] }
      case .all: try await signal.allValues()
      case .completion: try await signal.waitForCompletion() ? [] : nil
      }
    }
  }

  @Test func results() async {
    var results: [[Int]?] = []
    for signal in [Signal.from(1...3), Signal.from(1...3).deliver(on: .serial()), .empty] {
      for wait in Wait.allCases { results.append(await wait.result(of: signal)) }
    }
    let full: [[Int]?] = [[1], [3], [1, 2, 3], []]
    #expect(results == full + full + [nil, nil, [], []])
    #expect(await Signal<Int?, Never>.just(nil).lastValue() == .some(nil))
  }

  @Test(arguments: Wait.allCases) func anErrorIsThrown(wait: Wait) async {
    await #expect(throws: TestError()) { try await wait.result(of: .error(TestError())) }
  }

  @Test func firstValueStopsAnEndlessSource() async {
    let read = Shared(0)
    #expect(await Signal.from(0...).filter { _ in read.increment() > 5 }.firstValue() == 5)
    #expect(read.value == 6)
    #expect(await Signal.unpausable.firstValue() == 0)
  }

  @Test(arguments: Wait.allCases) func aCancelledTaskDoesNotSubscribe(wait: Wait) async {
    let source = Producer<Int, Never>()
    let task = Task {
      withUnsafeCurrentTask { $0?.cancel() }
      return await wait.result(of: source.signal)
    }
    #expect(await task.value == nil && source.starts == 0)
  }

  @Test(arguments: Wait.allCases) func cancellationStopsASourceThatNeverReturns(wait: Wait) async {
    let busy = Signal<Int, Never> { subscriber in
      withUnsafeCurrentTask { $0?.cancel() }
      let deadline = ContinuousClock.now + .seconds(60)
      while !subscriber.isDisposed && .now < deadline {}
      if !subscriber.isDisposed { Issue.record("the source was not stopped") }
    }
    #expect(await Task { await wait.result(of: busy) }.value == nil)
  }

  @Test(arguments: Wait.allCases) func cancellationMayRaceTheResult(wait: Wait) async {
    let (scheduler, live) = (QueueScheduler.serial(), Shared(0))
    let whole = await wait.result(of: Signal.from([7, 7]))
    for _ in 0..<300 {
      let (handles, released) = (Shared<Task<[Int]?, Never>?>(nil), Subject<Void, Never>())
      let signs = released.record()
      let source = Signal<Int, Never> { subscriber in
        live.increment()
        subscriber.onDispose {
          live.update { $0 -= 1 }
          released.complete()
        }
        Task { handles.value?.cancel() }
        scheduler.schedule { Signal.from([7, 7]).forward(to: subscriber) }
      }
      let task = Task { await wait.result(of: source) }
      handles.value = task
      let result = await task.value
      await signs.waitForEnd()
      #expect((result == nil || result == whole) && live.value == 0)
    }
  }
}
