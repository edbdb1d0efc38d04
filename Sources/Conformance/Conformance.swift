import Foundation

/// `swift run conformance FILE`.
@main struct Conformance {
  static let usage = """
    usage: swift run conformance FILE...

    Plays recorded scenarios through Rill, and prints each mismatch.
    The format is described in docs/conformance.md.
    """

  let output: (String) -> Void
  private var passed = 0
  private var failed = 0

  init(output: @escaping (String) -> Void) { self.output = output }

  static func main() {
    var conformance = Conformance { print($0) }
    exit(conformance.run(Array(CommandLine.arguments.dropFirst())))
  }

  /// Returns the exit status.
  mutating func run(_ arguments: [String]) -> Int32 {
    let wantsHelp = arguments.contains("--help") || arguments.contains("-h")
    guard !wantsHelp, !arguments.isEmpty else {
      output(Self.usage)
      return wantsHelp ? 0 : 2
    }
    for path in arguments { play(path) }
    output("\(passed) passed, \(failed) failed")
    return failed == 0 ? 0 : 1
  }

  private mutating func play(_ path: String) {
    do {
      for line in try Recording(path: path).lines {
        let findings =
          switch line.scenario {
          case .success(let scenario): Player.play(scenario).map { "\(scenario.id): \($0)" }
          case .failure(let problem): [problem.message]
          }
        tally(findings.map { "\(path): line \(line.number): \($0)" })
      }
    } catch {
      tally(["\(path): \(error.message)"])
    }
  }

  private mutating func tally(_ findings: [String]) {
    for finding in findings { output(finding) }
    if findings.isEmpty { passed += 1 } else { failed += 1 }
  }
}
