import Foundation
import Rill
import RillTesting
import Testing

@Suite struct RecorderTests {
  let subject = Subject<Int, TestError>()

  @Test func eventsCanBeReadAtOnce() {
    let (failing, leaving) = (subject.record(), subject.record())
    subject.send(1)
    leaving.dispose()
    #expect(failing.values == [1] && failing.error == nil && !failing.isDisposed)
    subject.fail(TestError())
    #expect(failing.events == [.next(1), .error(TestError())] && failing.error == TestError())
    #expect(failing.isDisposed && !failing.isCompleted)
    #expect(leaving.events == [.next(1)] && leaving.isDisposed)
    #expect(Signal.just(1).record().isCompleted)
  }

  @Test @MainActor func eventsFromElsewhereCanBeAwaited() async {
    let recorder = subject.deliver(on: .serial()).record()
    let sender = QueueScheduler.serial()
    sender.schedule(after: .milliseconds(5)) { [subject] in
      for value in 1...2 { subject.send(value) }
    }
    #expect(await recorder.nextEvent() == .next(1))
    #expect(await recorder.waitForValues(2) == [1, 2])
    #expect(await recorder.nextEvent() == .next(2))
    sender.schedule(after: .milliseconds(5)) { [subject] in subject.complete() }
    #expect(await recorder.waitForEnd() == [.next(1), .next(2), .completed])
    #expect(await recorder.nextEvent() == .completed)
  }

  @Test func aTimeOutFailsAtTheCallersLineAndLosesNothing() async {
    let recorder = subject.record()
    let failures = await reportedFailures {
      #expect(await recorder.nextEvent(timeout: .milliseconds(1)) == nil)
      subject.send(1)
      #expect(await recorder.waitForValues(2, timeout: .zero) == [1])
      await recorder.waitForEnd(timeout: .seconds(-1))
    }
    #expect(failures.map(\.line) == [#line - 5, #line - 3, #line - 2])
    #expect(
      failures.dropFirst().first?.message
        == "waitForValues: expected 2 values, but 0.0 seconds passed. Recorded: [1]")
    #expect(await recorder.nextEvent() == .next(1))
  }

  /// In a process of its own, since it takes every thread of the pool.
  @Test func timeInWhichNoTaskCanRunDoesNotCount() async {
    await #expect(processExitsWith: .success) { @MainActor in
      for _ in 0..<ProcessInfo.processInfo.activeProcessorCount {
        Task.detached { usleep(2_000_000) }
      }
      let recorder = Signal<Int, Never>.task { 1 }.record()
      #expect(await recorder.waitForValues(1, timeout: .seconds(1)) == [1])
    }
  }

  @Test(.timeLimit(.minutes(10)), arguments: ["signal ended", "was disposed", "was cancelled"])
  func aWaitThatCannotSucceedEndsAtOnce(reason: String) async {
    let recorder = subject.record()
    let waiter = Task {
      await reportedFailures { await recorder.waitForValues(1, timeout: .seconds(Int64.max)) }
    }
    switch reason {
    case "signal ended": subject.complete()
    case "was disposed": recorder.dispose()
    default: waiter.cancel()
    }
    #expect(await waiter.value.map { $0.message.contains(reason) } == [true])
  }
}
