// Streams a generated log through lines, a filter, a hop and a slow consumer, and checks that no
// line is lost. Peak memory should not depend on the size.
//
//   swift run -c release LogStream 1000    the size in megabytes
import Foundation
import Rill
import RillFoundation

/// Every fourth line is an error, and each line begins with its number.
let errorPeriod = 4

/// Writes about `size` bytes of log, and returns the number of lines.
func generateLog(at file: URL, size: Int) throws -> Int {
  try Data().write(to: file)
  let handle = try FileHandle(forWritingTo: file)
  defer { try? handle.close() }
  var (lines, written) = (0, 0)
  while written < size {
    var block = ""
    for number in lines..<lines + 1000 {
      let level = number.isMultiple(of: errorPeriod) ? "ERROR" : "INFO"
      block +=
        "\(number) GET /orders/\(number % 9973) from the café terminal, retried once \(level)\n"
    }
    try handle.write(contentsOf: Data(block.utf8))
    lines += 1000
    written += block.utf8.count
  }
  return lines
}

struct LostLine: Error, CustomStringConvertible {
  let number: Int
  var description: String { "line \(number) was lost or out of order" }
}

/// Reads the error lines slowly, and returns how many there were.
func countErrors(in file: URL, lines: Int) async throws -> Int {
  let errors = Signal.lines(of: file)
    .filter { $0.hasSuffix("ERROR") }
    .deliver(on: .serial())

  var count = 0
  for try await line in errors.values {
    guard line.hasPrefix("\(count * errorPeriod) ") else {
      throw LostLine(number: count * errorPeriod)
    }
    count += 1
    if count.isMultiple(of: 250) { try await Task.sleep(for: .milliseconds(1)) }
  }
  guard count * errorPeriod == lines else { throw LostLine(number: count * errorPeriod) }
  return count
}

func peakMegabytes() -> Double {
  var usage = rusage()
  // Safe: `getrusage` fills in `usage`, and keeps no pointer. Zero is `RUSAGE_SELF`.
  getrusage(0, &usage)
  #if canImport(Darwin)
    return Double(usage.ru_maxrss) / 1e6
  #else
    return Double(usage.ru_maxrss) * 1024 / 1e6
  #endif
}

func run(megabytes: Int) async throws {
  let file = FileManager.default.temporaryDirectory.appending(path: "\(UUID()).log")
  defer { try? FileManager.default.removeItem(at: file) }
  let lines = try generateLog(at: file, size: megabytes * 1_000_000)
  let start = ContinuousClock.now
  let errors = try await countErrors(in: file, lines: lines)
  let seconds = (ContinuousClock.now - start) / .seconds(1)
  print("\(megabytes) MB, \(lines) lines, \(errors) errors, none lost")
  print(String(format: "%.1f s, peak memory %.1f MB", seconds, peakMegabytes()))
}

func fail(_ message: String) -> Never {
  FileHandle.standardError.write(Data("\(message)\n".utf8))
  exit(1)
}

guard CommandLine.arguments.count == 2, let megabytes = Int(CommandLine.arguments[1]),
  (1...1_000_000).contains(megabytes)
else { fail("usage: LogStream MEGABYTES (1 to 1000000)") }
do { try await run(megabytes: megabytes) } catch { fail("LogStream: \(error)") }
