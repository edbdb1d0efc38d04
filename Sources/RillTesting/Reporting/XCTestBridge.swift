/// Calls XCTest in a process whose tests it runs. Elsewhere it would ignore a failure.
struct XCTestBridge: Sendable {
  private let assertTrue: Symbol

  init?(in host: HostProcess) {
    let name = "$s6XCTest13XCTAssertTrue__4file4lineySbyKXK_SSyXKs12StaticStringVSutF"
    guard Self.runsTests(of: host), let assertTrue = host.symbol(name) else { return nil }
    self.assertTrue = assertTrue
  }

  /// Returns whether XCTest asked for the message. Between two tests on Linux, it does not.
  func record(_ message: String, at site: CallSite) -> Bool {
    typealias Assert =
      @convention(thin) (() throws -> Bool, () -> String, StaticString, UInt) ->
      Void
    var wasRead = false
    func read() -> String {
      wasRead = true
      return message
    }
    // Safe: this is the signature in the mangled name.
    assertTrue.cast(to: Assert.self)({ false }, read, site.filePath, site.line)
    return wasRead
  }

  /// SwiftPM starts `xctest` or `Package.xctest`. Xcode sets a variable, also in a host app.
  private static func runsTests(of host: HostProcess) -> Bool {
    guard !host.arguments.contains("swift-testing") else { return false }
    let variables = ["XCTestBundlePath", "XCTestConfigurationFilePath", "XCTestSessionIdentifier"]
    return host.arguments.first?.hasSuffix("xctest") == true
      || variables.contains(where: host.hasVariable)
  }
}
