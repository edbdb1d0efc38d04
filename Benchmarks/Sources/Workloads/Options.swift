import Foundation

/// What the command line asks for.
struct Options {
  static let usage = """
    usage: workloads [--check] [WORKLOAD ...]

    Prints workload, library, nanoseconds per operation (best of seven), checksum, and heap
    allocations per operation. Fails if a checksum is wrong or Rill allocates more than it may.

      --check   time each workload only once

    workloads: \(Expectation.all.map(\.workload).joined(separator: " "))
    """

  var timedRuns = 7
  private var only: Set<String> = []

  init(_ arguments: some Sequence<String>) {
    for argument in arguments {
      if argument == "--check" {
        timedRuns = 1
      } else if argument == "--help" {
        print(Self.usage)
        exit(0)
      } else if Expectation.named(argument) != nil {
        only.insert(argument)
      } else {
        printError("unknown workload '\(argument)'\n\n\(Self.usage)")
        exit(2)
      }
    }
  }

  func includes(_ workload: String) -> Bool { only.isEmpty || only.contains(workload) }
}

let options = Options(CommandLine.arguments.dropFirst())

func printError(_ message: String) { FileHandle.standardError.write(Data("\(message)\n".utf8)) }
