import Foundation
import Rill

/// One thread that waits for all silent pipes, and lives only while there are any.
///
/// Dispatch's read sources will not do. On Darwin they miss the end of a named pipe, and on Linux
/// in Swift 6.3 they can crash when a pipe hangs up.
/// The pointers are safe: each is to a local value, for the length of one system call.
final class PipeWatcher: Sendable {
  private struct Wait {
    let action: @Sendable () -> Void
    var isCancelled = false
  }

  static let shared = PipeWatcher()

  private let state = Locked((waits: [Int32: Wait](), isRunning: false))
  /// A pipe that wakes the thread when the waits have changed, or nil if none could be made.
  private let alarm: (reading: Int32, writing: Int32)?

  private init() {
    var ends: [Int32] = [-1, -1]
    guard pipe(&ends) == 0 else {
      alarm = nil
      return
    }
    for end in ends {
      _ = fcntl(end, F_SETFL, O_NONBLOCK)
      _ = fcntl(end, F_SETFD, FD_CLOEXEC)
    }
    alarm = (ends[0], ends[1])
  }

  /// Runs `action` once, on the watching thread: when `descriptor` is readable, or after `cancel`.
  ///
  /// The descriptor must stay open, and have no other watch, until then.
  func watch(_ descriptor: Int32, then action: @escaping @Sendable () -> Void) {
    let wasRunning = state.withLock { state in
      state.waits[descriptor] = Wait(action: action)
      return exchange(&state.isRunning, with: true)
    }
    if wasRunning { interrupt() } else { Thread.detachNewThread { self.run() } }
  }

  func cancel(_ descriptor: Int32) {
    state.withLock { $0.waits[descriptor]?.isCancelled = true }
    interrupt()
  }

  private func interrupt() {
    if let alarm { _ = write(alarm.writing, "!", 1) }
  }

  private func run() {
    while let descriptors = descriptorsToWatch() {
      let ready = Set(waitForAny(of: descriptors))
      let over = state.withLock { state in
        let over = state.waits.filter { $0.value.isCancelled || ready.contains($0.key) }
        for descriptor in over.keys { state.waits[descriptor] = nil }
        return over
      }
      for wait in over.values { wait.action() }
    }
  }

  private func waitForAny(of descriptors: [Int32]) -> [Int32] {
    guard let alarm else {
      return Readiness.readable(among: descriptors, within: timeval(tv_sec: 0, tv_usec: 10_000))
    }
    let ready = Readiness.readable(among: descriptors + [alarm.reading], within: nil)
    var discarded = [UInt8](repeating: 0, count: 4096)
    _ = read(alarm.reading, &discarded, discarded.count)
    return ready
  }

  /// Nil if there are none, and the thread is to end.
  private func descriptorsToWatch() -> [Int32]? {
    state.withLock { state in
      state.isRunning = !state.waits.isEmpty
      return state.isRunning ? Array(state.waits.keys) : nil
    }
  }
}
