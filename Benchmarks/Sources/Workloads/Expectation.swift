/// What a workload must give: its checksum, worked out with no stream, and how much Rill may
/// allocate for one operation.
struct Expectation {
  let workload: String
  let allocations: Double
  let checksum: @Sendable (_ operations: Int) -> Int

  /// Leaves room for setting a pipeline up, and none for an allocation in every hundredth event.
  private static let none = 0.005

  /// What it costs to wake the consumer of a hop. Where a sender races the consumer, the machine
  /// decides how often that happens: at worst, for every value.
  private static let wakeUp = 14.0

  static let all: [Expectation] = [
    .init(workload: "chain", allocations: none, checksum: chained),
    .init(workload: "subject", allocations: none, checksum: sum),
    .init(workload: "subject-chain", allocations: none, checksum: chained),
    .init(workload: "fan-out", allocations: none) { 100 * sum(below: $0 / 100) },
    .init(workload: "flat-map", allocations: none, checksum: sum),
    .init(workload: "switch", allocations: 2 + none, checksum: sum),
    .init(workload: "combine-latest", allocations: none) { count in
      // Each `i` gives (i, i - 1) and then (i, i), but the very first send gives nothing.
      (1..<count / 2).reduce(0) { $0 + 4 * $1 - 1 }
    },
    .init(workload: "zip", allocations: none) { 2 * sum(below: $0 / 2) },
    .init(workload: "subscribe", allocations: 9 + none, checksum: evenTriples),
    .init(workload: "hop", allocations: wakeUp, checksum: sum),
    .init(workload: "for-await", allocations: 0.1, checksum: sum),
    .init(workload: "payload", allocations: none, checksum: evenTriples),
    .init(workload: "current-value", allocations: none, checksum: sum),
    .init(workload: "combine-four", allocations: none) { count in
      (3..<count).reduce(0) { $0 + 4 * $1 - 6 }
    },
    .init(workload: "combine-array", allocations: none) { count in
      // The latest that the first and the last of 50 inputs have sent.
      (49..<count).reduce(0) { $0 + ($1 - $1 % 50) + ($1 - ($1 + 1) % 50) }
    },
    .init(workload: "zip-three", allocations: none) { sum(below: $0 - $0 % 3) },
    .init(workload: "merge-many", allocations: none, checksum: sum),
    .init(workload: "with-latest", allocations: none, checksum: sum),
    .init(workload: "share-replay", allocations: none) { 9 * sum(below: $0) },
    .init(workload: "concat-map", allocations: 6 + none) { sum(below: $0) + 3 * $0 },
    .init(workload: "catch", allocations: 8 + none, checksum: sum),
    .init(workload: "groups", allocations: none, checksum: sum),
    .init(workload: "keyed", allocations: none, checksum: sum),
    .init(workload: "debounce", allocations: none) { $0 - 1 },
    .init(workload: "screen", allocations: 145) { sum(below: $0) + 2 * $0 },
    .init(workload: "map-async", allocations: wakeUp) { 3 * sum(below: $0) },
    .init(workload: "map-async-8", allocations: wakeUp) { 3 * sum(below: $0) },
    .init(workload: "for-each", allocations: 0.2) { 3 * sum(below: $0) },
    .init(workload: "from-async", allocations: wakeUp, checksum: sum),
    .init(workload: "state-write", allocations: none, checksum: sum),
    .init(workload: "state-read", allocations: none) { $0 },
    .init(workload: "state-reread", allocations: none) { $0 * sum(below: 64) },
    .init(workload: "state-chain", allocations: none) { $0 + 50 },
    .init(workload: "state-diamond", allocations: none) { 16 * $0 + sum(below: 16) },
    .init(workload: "state-wide", allocations: none) { sum(below: $0 + 1) - sum(below: $0 - 1023) },
    .init(workload: "state-fan", allocations: none) { count in
      100 * sum(below: count / 100 + 1) + (count / 100 + 1) * sum(below: 100)
    },
    .init(workload: "state-create", allocations: 19 + none) { 3 * sum(below: $0) },
    .init(workload: "state-text", allocations: none) { $0 + 10 },
    .init(workload: "state-field", allocations: none, checksum: sum),
    .init(workload: "state-batch", allocations: none) { 2 * sum(below: $0) },
    .init(workload: "merge", allocations: none) { 2 * sum(below: $0 / 2) },
    // A send that finds the subject busy is queued as one closure.
    .init(workload: "four-senders", allocations: 1.1) { 4 * sum(below: $0 / 4) },
    .init(workload: "main-actor", allocations: wakeUp, checksum: sum),
    // A paused source resumes on another thread, and so races its consumer too.
    .init(workload: "hop-paused", allocations: wakeUp, checksum: sum),
    // These two hold the consumer back, so their counts do not depend on a race.
    .init(workload: "hop-backlog", allocations: 0.1, checksum: sum),
    .init(workload: "main-backlog", allocations: 0.1, checksum: sum),
    .init(workload: "seq", allocations: none, checksum: evenTriples),
    .init(workload: "command", allocations: 7 + none, checksum: sum),
    .lines,
    .init(workload: "live-bytes", allocations: 0) { $0 },
  ]

  static func named(_ workload: String) -> Expectation? { all.first { $0.workload == workload } }

  private static func sum(below count: Int) -> Int { count * (count - 1) / 2 }

  private static func evenTriples(below count: Int) -> Int {
    stride(from: 0, to: count, by: 2).reduce(0) { $0 + 3 * $1 }
  }

  private static func chained(below count: Int) -> Int {
    stride(from: 0, to: count, by: 2).reduce(into: (running: 0, total: 0)) { state, value in
      state.running += 3 * value
      state.total &+= state.running
    }.total
  }
}
