import Foundation

let work = Growth.all.map { ($0.name, $0.run) } + Nesting.all.map { ($0.name, $0.run) }
let usage = """
  usage: scaling [growth | nesting | NAME ...]

  Prints two Markdown tables: processor time and peak memory at a size and at ten times that size,
  and how deep what cannot be flat may nest. Each run has a process of its own and a 512 KB stack.
  Fails if a result is wrong, time is not linear, or memory that should be flat is not.

  growth: \(Growth.all.map(\.name).joined(separator: " "))
  nesting: \(Nesting.all.map(\.name).joined(separator: " "))
  """

func stop(_ message: String, status: Int32) -> Never {
  FileHandle.standardError.write(Data("\(message)\n".utf8))
  exit(status)
}

let arguments = Array(CommandLine.arguments.dropFirst())
if arguments.count == 3, arguments[0] == Trial.flag, let size = Int(arguments[2]),
  let (_, run) = work.first(where: { $0.0 == arguments[1] })
{
  Trial.perform(size: size, run)
}
if arguments.contains("--help") {
  print(usage)
  exit(0)
}
if let unknown = Set(arguments).subtracting(work.map(\.0) + ["growth", "nesting"]).first {
  stop("unknown name '\(unknown)'\n\n\(usage)", status: 2)
}

let chosen = Set(arguments.isEmpty ? ["growth", "nesting"] : arguments)
let growths = Growth.all.filter { !chosen.isDisjoint(with: ["growth", $0.name]) }
let nestings = Nesting.all.filter { !chosen.isDisjoint(with: ["nesting", $0.name]) }
var faults: [String] = []
if !growths.isEmpty { faults += try printTable(of: growths) }
if !growths.isEmpty && !nestings.isEmpty { print() }
if !nestings.isEmpty { faults += try printTable(of: nestings) }
if !faults.isEmpty { stop(faults.map { "error: \($0)" }.joined(separator: "\n"), status: 1) }
