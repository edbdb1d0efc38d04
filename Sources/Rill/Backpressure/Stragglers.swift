import Synchronization

/// Without a pause, a synchronous inner signal would end before its outer one sent again. This valve is
/// closed until those that have paused instead have caught up.
final class Stragglers: Valve, @unchecked Sendable {  // Safe: `lock` guards `holds`.
  /// The thread that is starting an inner signal, or zero.
  private let starter = Atomic<UInt>(0)
  private var holds = 0

  /// Nil where nothing below can pause.
  @inline(__always) static func make(behind valve: Valve?) -> Stragglers? {
    valve?.leadsToQueue == true ? Stragglers(downstream: valve) : nil
  }

  /// Calls `start`, which starts an inner signal.
  @inline(__always) static func watching(_ stragglers: Stragglers?, _ start: () -> Void) {
    guard let stragglers else { return start() }
    stragglers.starter.store(CurrentThread.id, ordering: .relaxed)
    start()
    stragglers.starter.store(0, ordering: .relaxed)
  }

  /// A hold counts if it begins inside `watching`, or in the work that one which counts has put off.
  func count(_ hold: Hold) {
    let isStarting = starter.load(ordering: .relaxed) == CurrentThread.id
    guard isStarting || Hold.continued?.hasReached(self) == true, hold.reach(self) else { return }
    lock.withLock {
      holds += 1
      close(for: .turn)
    }
    hold.onEnd { [self] in
      let mustWake = lock.withLock {
        holds -= 1
        return holds == 0 && open(for: .turn)
      }
      if mustWake { Aftermath.resume(wake) }
    }
  }
}
