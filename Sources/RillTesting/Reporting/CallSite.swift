/// The line of a test that called a helper, at which the helper's failures are reported.
struct CallSite: Sendable {
  /// Takes failures in place of the test framework, so that tests of the helpers can read them.
  @TaskLocal static var interceptor: Interceptor?

  /// A type of its own: optimised by Swift 6.3, binding a task-local function crashes.
  struct Interceptor {
    let take: @Sendable (_ message: String, _ site: CallSite) -> Void
  }

  let fileID: StaticString
  let filePath: StaticString
  let line: UInt

  init(_ fileID: StaticString, _ filePath: StaticString, _ line: UInt) {
    self.fileID = fileID
    self.filePath = filePath
    self.line = line
  }

  /// Fails the test that is running. Unless a framework is known to have taken the failure, it
  /// stops the process, so that a failure is never lost.
  func fail(_ message: String, through frameworks: TestFrameworks = .loaded) {
    if let interceptor = Self.interceptor { return interceptor.take(message, self) }
    guard !frameworks.record(message, at: self) else { return }
    fatalError("\(message)\nRillTesting found no running test to fail.", file: filePath, line: line)
  }
}
