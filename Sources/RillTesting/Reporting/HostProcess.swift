#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#elseif canImport(Musl)
  import Musl
#elseif canImport(Android)
  import Android
#endif

/// The process in which the test frameworks are looked for.
///
/// The only supported way to report a failure is to import Testing or XCTest. That would make
/// everything that links this module need them, and an app or a tool has neither.
struct HostProcess {
  static var current: HostProcess {
    HostProcess(
      arguments: CommandLine.arguments, hasVariable: { getenv($0) != nil },
      symbol: { dlsym(dlopen(nil, RTLD_LAZY), $0).map(Symbol.init) })
  }

  var arguments: [String]
  var hasVariable: (_ name: String) -> Bool
  var symbol: (_ name: String) -> Symbol?
}

/// The address of a function or a constant in a library that the process has already loaded.
struct Symbol: @unchecked Sendable {  // Safe: neither of them changes.
  let address: UnsafeMutableRawPointer

  /// Safe if `type` is the signature that the symbol's mangled name spells out.
  func cast<Function>(to type: Function.Type) -> Function { unsafeBitCast(address, to: type) }
}
