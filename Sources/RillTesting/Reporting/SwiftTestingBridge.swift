/// Calls the public functions of one copy of Swift Testing.
///
/// The casts are safe because a mangled name spells out the function's whole signature, and because
/// Testing is built with library evolution: its structs and enums are passed by address, as the
/// generic parameters that stand in for them here are.
struct SwiftTestingBridge: Sendable {
  /// The mangled names in a copy whose module has the given name in its binary.
  struct Names {
    /// That of Linux and Xcode, that of swift.org's macOS toolchains, and that of the package.
    static let known = ["Testing", "Testing_toolchain", "Testing_package"].map(Names.init)

    let module: String
    let currentTest: String
    let makeLocation: String
    let recordIssue: String
    let errorSeverity: String

    private init(_ name: String) {
      // A letter stands for an earlier word by its position, which a suffix moves on by one.
      let (file, location) = name.contains("_") ? ("E", "G") : ("D", "F")
      module = "\(name.count)\(name)"
      currentTest = "$s\(module)4TestV7currentACSgvgZ"
      makeLocation = "$s\(module)14SourceLocationV6fileID0\(file)4Path4line6columnACSS_SSS2itcfC"
      recordIssue =
        "$s\(module)5IssueV6record_8severity14sourceLocation"
        + "AcA7CommentVSg_AC8SeverityOAA06Source\(location)0VtFZ"
      errorSeverity = "$s\(module)5IssueV8SeverityO5erroryA2EmFWC"
    }
  }

  /// Whether there is a copy under any name. Its entry point for tools is a C function.
  static func isLoaded(in host: HostProcess) -> Bool {
    host.symbol("swt_abiv0_getEntryPoint") != nil
  }

  private let currentTest: Symbol
  private let makeLocation: Symbol
  private let recordIssue: Symbol
  private let errorSeverity: any Sendable
  private let testType: Any.Type
  private let issueType: Any.Type
  private let locationType: Any.Type
  private let commentType: Any.Type

  init?(_ names: Names, in host: HostProcess) {
    func type(_ mangledName: String) -> Any.Type? { _typeByName(names.module + mangledName) }
    guard let currentTest = host.symbol(names.currentTest),
      let makeLocation = host.symbol(names.makeLocation),
      let recordIssue = host.symbol(names.recordIssue),
      let errorTag = host.symbol(names.errorSeverity),
      let severityType = type("5IssueV8SeverityO") as? any (Hashable & Sendable).Type,
      let errorSeverity = Self.enumCase(of: severityType, tag: errorTag),
      // A warning would let the test pass.
      "\(errorSeverity)" == "error",
      let testType = type("4TestV"),
      let issueType = type("5IssueV"),
      let locationType = type("14SourceLocationV"),
      let commentType = type("7CommentV")
    else { return nil }
    (self.currentTest, self.makeLocation) = (currentTest, makeLocation)
    (self.recordIssue, self.errorSeverity) = (recordIssue, errorSeverity)
    (self.testType, self.issueType) = (testType, issueType)
    (self.locationType, self.commentType) = (locationType, commentType)
  }

  /// `Test.current != nil`.
  var isInsideTest: Bool {
    func ask<Test>(_: Test.Type) -> Bool {
      currentTest.cast(to: (@convention(thin) () -> Test?).self)() != nil
    }
    return ask(testType)
  }

  /// `Issue.record(Comment(rawValue: message), severity: .error, sourceLocation: ...)`.
  func record(_ message: String, at site: CallSite) {
    func call<Comment: RawRepresentable<String>, Severity, Location, Issue>(
      _: Comment.Type, _ severity: Severity, _: Location.Type, _: Issue.Type
    ) {
      let location = makeLocation.cast(
        to: (@convention(thin) (__owned String, __owned String, Int, Int) -> Location).self
      )(site.fileID.description, site.filePath.description, Int(site.line), 1)
      _ = recordIssue.cast(to: (@convention(thin) (Comment?, Severity, Location) -> Issue).self)(
        Comment(rawValue: message), severity, location)
    }
    guard let commentType = commentType as? any RawRepresentable<String>.Type else {
      fatalError(message, file: site.filePath, line: site.line)
    }
    call(commentType, errorSeverity, locationType, issueType)
  }

  private static func enumCase<Enum: Sendable>(of _: Enum.Type, tag: Symbol) -> (any Sendable)? {
    // Safe: a library exports each tag as a `UInt32`, and an enum with no payload is just its tag.
    guard MemoryLayout<Enum>.size == 1 else { return nil }
    return unsafeBitCast(UInt8(tag.address.load(as: UInt32.self)), to: Enum.self)
  }
}
