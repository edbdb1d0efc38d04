import Rill
import RillTesting
import Testing
import XCTest

@Suite struct SwiftTestingReportingTests {
  /// The known issue is the failure that the helper has to report.
  @Test func aFailureIsAnIssueAtTheCallersLine() {
    withKnownIssue {
      _ = TestScheduler().cold("(a")
    } matching: { issue in
      issue.sourceLocation?.line == #line - 2 && issue.sourceLocation?.fileID == #fileID
        && issue.comments.first?.rawValue.hasPrefix("Malformed marbles at position 1") == true
    }
  }
}

final class XCTestReportingTests: XCTestCase {
  private var caught: [(message: String, file: String?, line: Int?)]?

  #if canImport(Darwin)
    override func record(_ issue: XCTIssue) {
      guard caught != nil else { return super.record(issue) }
      let location = issue.sourceCodeContext.location
      caught?.append((issue.compactDescription, location?.fileURL.path, location?.lineNumber))
    }
  #else
    override func recordFailure(
      withDescription description: String, inFile file: String, atLine line: Int, expected: Bool
    ) {
      guard caught == nil else { return caught!.append((description, file, line)) }
      super.recordFailure(
        withDescription: description, inFile: file, atLine: line, expected: expected)
    }
  #endif

  func testAFailureIsRecordedAtTheCallersLine() {
    caught = []
    _ = TestScheduler().cold("(a")
    let failures = caught.take() ?? []
    XCTAssertEqual(failures.map(\.line), [#line - 2])
    XCTAssertEqual(failures.map(\.file), [#filePath])
    XCTAssertEqual(failures.map { $0.message.contains("Malformed marbles") }, [true])
  }

  func testTasksRunInVirtualTime() {
    let scheduler = TestScheduler()
    let reply = Signal.task { try await scheduler.clock.sleep(for: .seconds(5)) }.record()
    scheduler.advance(by: .seconds(4))
    XCTAssertFalse(reply.isCompleted)
    scheduler.advance(by: .seconds(1))
    XCTAssertTrue(reply.isCompleted)
  }
}
