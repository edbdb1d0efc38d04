import Rill
import Testing
import XCTest

@testable import RillTesting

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

  #if compiler(>=6.3)
    @Test func aFailureIsAnErrorRatherThanAWarning() {
      withKnownIssue {
        _ = TestScheduler().cold("(a")
      } matching: { issue in
        issue.severity == .error
      }
    }
  #endif

  @Test(arguments: ["Testing", "Testing_toolchain", "Testing_package"])
  func theMangledNamesSpellTheFunctionsOfEachBuild(module: String) throws {
    let names = try #require(SwiftTestingBridge.Names.known.first { $0.module.hasSuffix(module) })
    let spelled = [names.currentTest, names.makeLocation, names.recordIssue, names.errorSeverity]
      .map { demangled($0)?.replacing("\(module).", with: "").replacing("Swift.", with: "") }
    #expect(
      spelled == [
        "static Test.current.getter : Optional<Test>",
        "SourceLocation.init(fileID: String, filePath: String, line: Int, column: Int)"
          + " -> SourceLocation",
        "static Issue.record(_: Optional<Comment>, severity: Issue.Severity,"
          + " sourceLocation: SourceLocation) -> Issue",
        "enum case for Issue.Severity.error(Issue.Severity.Type) -> Issue.Severity",
      ])
  }

  private func demangled(_ name: String) -> String? {
    typealias Demangle =
      @convention(c) (
        UnsafePointer<CChar>, Int, UnsafeRawPointer?, UnsafeRawPointer?, UInt32
      ) -> UnsafeMutablePointer<CChar>?
    // Safe: this is the runtime's signature, and with no buffer it returns one from `malloc`.
    let demangle = HostProcess.current.symbol("swift_demangle")?.cast(to: Demangle.self)
    guard let text = demangle?(name, name.utf8.count, nil, nil, 0) else { return nil }
    defer { free(text) }
    return String(cString: text)
  }
}

@Suite struct LostFailureTests {
  @Test(arguments: [
    ["/build/AppPackageTests.xctest", "--testing-library", "swift-testing"],
    ["/usr/libexec/swiftpm-testing-helper", "--test-bundle-path", "/build/AppPackageTests.xctest"],
    ["/build/tour"],
  ])
  func xcTestIsNotTrustedWhereItIsOnlyLoaded(arguments: [String]) {
    #expect(XCTestBridge(in: .started(with: arguments)) == nil)
  }

  @Test func xcTestIsTrustedWhereItRunsTheTests() {
    #expect(XCTestBridge(in: .started(with: ["/build/AppPackageTests.xctest"])) != nil)
    #expect(XCTestBridge(in: .started(with: ["/usr/bin/xctest", "AppTests.xctest"])) != nil)
    #expect(XCTestBridge(in: .started(with: ["/App.app/App"], setting: "XCTestBundlePath")) != nil)
  }

  @Test(arguments: [["App.xctest", "--testing-library", "swift-testing"], ["xctest"]])
  func nothingTakesAFailureWhenSwiftTestingHasUnknownNames(arguments: [String]) {
    let frameworks = TestFrameworks(in: .started(with: arguments).hidingSwiftTestingsNames())
    #expect(!frameworks.record("lost", at: CallSite(#fileID, #filePath, #line)))
  }

  #if os(Linux) || os(macOS)
    @Test func aFailureThatNothingTakesStopsTheProcess() async {
      let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
        let frameworks = TestFrameworks(in: HostProcess.current.hidingSwiftTestingsNames())
        CallSite(#fileID, #filePath, #line).fail("The events differ.", through: frameworks)
      }
      #expect(result.mentions("The events differ.\nRillTesting found no running test to fail."))
    }
  #endif

  #if os(Linux) && compiler(<6.4)  // Later versions of XCTest read the message in any case.
    @Test func xcTestTakesNothingBetweenItsTests() throws {
      let idle = try #require(XCTestBridge(in: .started(with: ["App.xctest"])))
      #expect(!idle.record("lost", at: CallSite(#fileID, #filePath, #line)))
    }
  #endif
}

extension HostProcess {
  /// This process, as if it had been started in another way.
  fileprivate static func started(with arguments: [String], setting variable: String? = nil) -> Self
  {
    HostProcess(arguments: arguments, hasVariable: { $0 == variable }, symbol: current.symbol)
  }

  fileprivate func hidingSwiftTestingsNames() -> Self {
    var hidden = self
    hidden.symbol = { $0.contains("Testing") ? nil : symbol($0) }
    return hidden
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

  func testXCTestIsNotTrustedBesideASwiftTestingWithUnknownNames() {
    let frameworks = TestFrameworks(in: HostProcess.current.hidingSwiftTestingsNames())
    XCTAssertFalse(frameworks.record("unsure", at: CallSite(#fileID, #filePath, #line)))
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
