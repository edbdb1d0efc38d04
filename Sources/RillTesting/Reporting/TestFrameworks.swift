#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#elseif canImport(Musl)
  import Musl
#elseif canImport(Android)
  import Android
#endif

// Importing Testing or XCTest would make everything that links this module need them, and an app
// or a tool has neither. So their public functions are looked up in the running process.
//
// The casts are safe because a mangled name spells out the function's whole signature, and because
// the toolchain builds Testing with library evolution: its structs are passed by address, as the
// generic parameters that stand in for them here are.

/// The address of a function in a library that the process has already loaded.
private struct Symbol: @unchecked Sendable {  // Safe: code does not change.
  private let address: UnsafeMutableRawPointer

  init?(_ mangledName: String) {
    guard let address = dlsym(dlopen(nil, RTLD_LAZY), mangledName) else { return nil }
    self.address = address
  }

  func cast<Function>(to type: Function.Type) -> Function { unsafeBitCast(address, to: type) }
}

struct XCTestBridge: Sendable {
  static let loaded = Symbol("$s6XCTest7XCTFail_4file4lineySS_s12StaticStringVSutF").map(Self.init)

  private let fail: Symbol

  func record(_ message: String, at site: CallSite) {
    fail.cast(to: (@convention(thin) (String, StaticString, UInt) -> Void).self)(
      message, site.filePath, site.line)
  }
}

struct SwiftTestingBridge: Sendable {
  static let loaded = SwiftTestingBridge()

  private let currentTest: Symbol
  private let makeLocation: Symbol
  private let recordIssue: Symbol
  private let testType: Any.Type
  private let issueType: Any.Type
  private let locationType: Any.Type
  private let commentType: Any.Type

  private init?() {
    guard let currentTest = Symbol("$s7Testing4TestV7currentACSgvgZ"),
      let makeLocation = Symbol(
        "$s7Testing14SourceLocationV6fileID0D4Path4line6columnACSS_SSS2itcfC"),
      let recordIssue = Symbol(
        "$s7Testing5IssueV6record_14sourceLocationAcA7CommentVSg_AA06SourceE0VtFZ"),
      let testType = _typeByName("7Testing4TestV"),
      let issueType = _typeByName("7Testing5IssueV"),
      let locationType = _typeByName("7Testing14SourceLocationV"),
      let commentType = _typeByName("7Testing7CommentV")
    else { return nil }
    (self.currentTest, self.makeLocation, self.recordIssue) = (
      currentTest, makeLocation, recordIssue
    )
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

  /// `Issue.record(Comment(rawValue: message), sourceLocation: SourceLocation(...))`.
  func record(_ message: String, at site: CallSite) {
    func call<Comment: RawRepresentable<String>, Location, Issue>(
      _: Comment.Type, _: Location.Type, _: Issue.Type
    ) {
      let location = makeLocation.cast(
        to: (@convention(thin) (__owned String, __owned String, Int, Int) -> Location).self
      )(site.fileID.description, site.filePath.description, Int(site.line), 1)
      _ = recordIssue.cast(to: (@convention(thin) (Comment?, Location) -> Issue).self)(
        Comment(rawValue: message), location)
    }
    guard let commentType = commentType as? any RawRepresentable<String>.Type else {
      fatalError(message, file: site.filePath, line: site.line)
    }
    call(commentType, locationType, issueType)
  }
}
