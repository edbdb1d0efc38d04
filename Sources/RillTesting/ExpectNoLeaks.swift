import Rill

/// Runs `body`, and fails the test if a subscription that it made is still live when it returns.
///
/// ```swift
/// expectNoLeaks {
///   let model = SearchModel(backend: backend)
///   model.query = "rill"
/// }
/// ```
///
/// The failure lists the lines that subscribed. Only this thread's subscriptions count, so tests
/// that run beside it make no difference. If `body` throws, nothing is checked.
///
/// - Returns: What `body` returns.
@discardableResult
public func expectNoLeaks<Result, Failure: Error>(
  fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line,
  in body: () throws(Failure) -> Result
) throws(Failure) -> Result {
  let census = Census()
  let result = try Census.ambient.withObserver(census, body)
  census.expectEmpty(at: CallSite(fileID, filePath, line))
  return result
}

/// Runs `body`, and fails the test if a subscription that it made is still live when it returns.
///
/// The subscriptions of the tasks that `body` starts count too. Those of other tests, of detached
/// tasks and of dispatch queues do not. If `body` throws, nothing is checked.
///
/// - Returns: What `body` returns.
@discardableResult
public nonisolated(nonsending) func expectNoLeaks<Result, Failure: Error>(
  fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line,
  in body: nonisolated(nonsending) () async throws(Failure) -> Result
) async throws(Failure) -> Result {
  let census = Census()
  let result = try await Census.ambient.withObserver(census, body)
  census.expectEmpty(at: CallSite(fileID, filePath, line))
  return result
}

extension Census {
  fileprivate func expectEmpty(at site: CallSite) {
    let report = LeakReport(self)
    if !report.isEmpty { site.fail("The scope left \(report)") }
  }
}
