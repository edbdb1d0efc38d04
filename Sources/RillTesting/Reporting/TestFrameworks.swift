/// The test frameworks of a process, and the choice among them.
struct TestFrameworks: Sendable {
  static let loaded = TestFrameworks(in: .current)

  /// A Mac can have two copies loaded: Xcode's, and that of another toolchain.
  private let swiftTesting: [SwiftTestingBridge]
  private let xcTest: XCTestBridge?

  init(in host: HostProcess) {
    swiftTesting = SwiftTestingBridge.Names.known.compactMap { SwiftTestingBridge($0, in: host) }
    // Xcode runs both frameworks in one process, so a copy that cannot be asked may be at work.
    let hasUnknownCopy = swiftTesting.isEmpty && SwiftTestingBridge.isLoaded(in: host)
    xcTest = hasUnknownCopy ? nil : XCTestBridge(in: host)
  }

  /// Returns whether a framework is known to have taken the failure.
  func record(_ message: String, at site: CallSite) -> Bool {
    if let running = swiftTesting.first(where: \.isInsideTest) {
      running.record(message, at: site)
      return true
    }
    guard let xcTest else { return false }
    // Under Xcode it may be Swift Testing's turn, off a test's task. The idle one ignores this.
    for copy in swiftTesting { copy.record(message, at: site) }
    return xcTest.record(message, at: site)
  }
}
