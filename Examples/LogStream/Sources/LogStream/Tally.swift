import Synchronization

/// How many lines the server has accepted for each key, and how many were skipped.
final class Tally: Sendable {
  private let counts = Mutex<[String: Int]>([:])
  private let badLines = Mutex(0)

  var accepted: Int { counts.withLock { $0.values.reduce(0, +) } }
  var skipped: Int { badLines.withLock { $0 } }

  /// The commonest key comes first.
  var rows: [(key: String, value: Int)] {
    counts.withLock { $0 }.sorted { ($1.value, $0.key) < ($0.value, $1.key) }
  }

  func addAccepted(_ batch: Batch) { counts.withLock { $0[batch.key, default: 0] += batch.count } }
  func addSkipped() { badLines.withLock { $0 += 1 } }
}
