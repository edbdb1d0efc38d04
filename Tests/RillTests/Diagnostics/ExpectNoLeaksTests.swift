import Rill
import RillTesting
import Testing

@Suite struct ExpectNoLeaksTests {
  let subject = Subject<Int, Never>()

  private func isFailure(_ issue: Issue, leaking line: Int, at scope: Int) -> Bool {
    issue.sourceLocation?.line == scope
      && issue.comments.map(\.rawValue)
        == ["The scope left 1 live subscription\n  1 from \(#fileID):\(line)"]
  }

  @Test func passesWhenAllHaveEndedAndReturnsTheResult() {
    subject.subscribe { _ in }
    let result = expectNoLeaks {
      let lifetime = Lifetime()
      subject.subscribe { _ in }.dispose(with: lifetime)
      subject.take(1).subscribe { _ in }
      subject.send(1)
      return 7
    }
    #expect(result == 7)
  }

  @Test func failsAtTheScopeAndNamesTheLine() {
    let line = #line
    withKnownIssue {
      expectNoLeaks {
        _ = subject.subscribe { _ in }
      }
    } matching: {
      isFailure($0, leaking: line + 3, at: line + 2)
    }
  }

  @MainActor @Test func followsTasksAndStaysOnTheCallersActor() async {
    let line = #line
    await withKnownIssue {
      await expectNoLeaks {
        await Task { _ = subject.subscribe { _ in } }.value
        MainActor.assertIsolated()
      }
    } matching: {
      isFailure($0, leaking: line + 3, at: line + 2)
    }
  }

  @Test func ignoresWhatOthersDoMeanwhile() async {
    let received = Shared(0)
    await expectNoLeaks {
      await onThreads { _ in subject.subscribe { _ in received.increment() } }
    }
    subject.send(1)
    #expect(received.value == 1)
  }

  @Test func anOuterScopeSeesWhatAnInnerOneDoes() {
    let issues = Shared(0)
    withKnownIssue {
      expectNoLeaks { expectNoLeaks { _ = subject.subscribe { _ in } } }
    } matching: { _ in
      issues.increment() > 0
    }
    #expect(issues.value == 2)
  }

  @Test func passesErrorsOn() async {
    @Sendable func fail() async throws(TestError) { throw TestError() }
    #expect(throws: TestError()) { try expectNoLeaks { throw TestError() } }
    await #expect(throws: TestError()) { try await expectNoLeaks(in: fail) }
  }
}
