import Foundation

/// Writes a line to standard error, which leaves standard output to the counts.
func report(_ message: String) {
  try? FileHandle.standardError.write(contentsOf: Data("LogStream: \(message)\n".utf8))
}
