@testable import RillTesting

/// A failure that a helper of RillTesting has reported.
struct ReportedFailure: Equatable {
  let message: String
  let line: Int
}

/// What `body` reports through RillTesting, which then does not fail the test.
func reportedFailures(in body: () -> Void) -> [ReportedFailure] {
  let failures = Shared<[ReportedFailure]>([])
  CallSite.$interceptor.withValue(.init(take: failures.keep), operation: body)
  return failures.value
}

/// What `body` reports through RillTesting, which then does not fail the test.
func reportedFailures(in body: () async -> Void) async -> [ReportedFailure] {
  let failures = Shared<[ReportedFailure]>([])
  await CallSite.$interceptor.withValue(.init(take: failures.keep), operation: body)
  return failures.value
}

extension Shared<[ReportedFailure]> {
  @Sendable fileprivate func keep(_ message: String, _ site: CallSite) {
    append(ReportedFailure(message: message, line: Int(site.line)))
  }
}
