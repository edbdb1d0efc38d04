/// Makes the writes to properties in `body` one edit.
///
/// ```swift
/// withBatchedUpdates {
///   country.value = "DE"
///   postcode.value = "10115"
/// }
/// ```
///
/// Reads inside see the writes. Subscribers and Observation hear nothing until the outermost batch
/// ends, by returning or by throwing, and then each changed property sends once. A batch belongs to
/// its thread, and is not a lock: other threads read each write as it is made.
///
/// - Returns: What `body` returns.
public func withBatchedUpdates<Result, Failure>(_ body: () throws(Failure) -> Result)
  throws(Failure) -> Result
{
  let thread = GraphThread.current
  guard thread.batch == nil else { return try body() }
  thread.batch = Batch()
  defer { thread.batch.take()?.publish(on: thread) }
  return try body()
}

/// The cells that one thread has changed, and has yet to tell anybody of.
final class Batch {
  private var cells: [Cell] = []
  private var known: Set<ObjectIdentifier> = []
  private var outdated: [Reading] = []

  func add(_ cell: Cell, outdating reading: Reading?) {
    if known.insert(ObjectIdentifier(cell)).inserted { cells.append(cell) }
    if let reading { outdated.append(reading) }
  }

  /// Every turn is taken before any handler runs, so that what handlers write comes after the batch.
  fileprivate func publish(on thread: GraphThread) {
    guard !cells.isEmpty else { return }
    let commits = cells.compactMap { cell in cell.commitBatch().map { (cell, $0) } }
    let changes = commits.map { (cell: $0, version: $1.version) }
    let wave = Graph.shared.lock.withLock { Wave.release(changes, on: thread) }
    thread.outsideEvaluation {
      for reading in outdated { reading.notify() }
      for (cell, commit) in commits { cell.publish(commit, on: thread) }
      wave.run(on: thread)
    }
    for cell in cells { cell.finishAbandoning() }
  }
}
