import Foundation
import Rill

/// One wait for a descriptor to have bytes, or to reach its end.
///
/// The action runs once, on `queue`: when that happens, or after `cancel()`. The descriptor must
/// stay open, and have no other watch, until then.
struct ReadWatch {
  let cancel: () -> Void

  init(_ descriptor: Int32, on queue: DispatchQueue, then action: @escaping @Sendable () -> Void) {
    #if canImport(Darwin)
      let source = DispatchSource.makeReadSource(fileDescriptor: descriptor, queue: queue)
      source.setEventHandler { source.cancel() }
      source.setCancelHandler(handler: action)
      source.resume()
      cancel = { source.cancel() }
    #else
      Poller.shared.add(descriptor) { queue.async(execute: action) }
      cancel = { Poller.shared.cancel(descriptor) }
    #endif
  }
}

#if !canImport(Darwin)
  /// One thread that waits for all silent pipes, and lives only while there are any.
  ///
  /// Dispatch's read sources would do, but in Swift 6.3 they can crash when a pipe hangs up.
  /// The pointers are safe: each is to a local value, for the length of one system call.
  private final class Poller: Sendable {
    private struct Wait {
      let action: @Sendable () -> Void
      var isCancelled = false
    }

    static let shared = Poller()

    private let state = Locked((waits: [Int32: Wait](), isRunning: false))
    /// A pipe that interrupts `poll` when the waits have changed, or -1 twice if none could be made.
    private let alarm: [Int32]

    private init() {
      var ends: [Int32] = [-1, -1]
      if pipe(&ends) == 0 {
        for end in ends {
          _ = fcntl(end, F_SETFL, O_NONBLOCK)
          _ = fcntl(end, F_SETFD, FD_CLOEXEC)
        }
      }
      alarm = ends
    }

    func add(_ descriptor: Int32, action: @escaping @Sendable () -> Void) {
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

    private func interrupt() { _ = write(alarm[1], "!", 1) }

    private func run() {
      var discarded = [UInt8](repeating: 0, count: 4096)
      while let descriptors = descriptorsToWatch() {
        var requests = (descriptors + [alarm[0]]).map {
          pollfd(fd: $0, events: Int16(POLLIN), revents: 0)
        }
        _ = poll(&requests, nfds_t(requests.count), alarm[0] < 0 ? 10 : -1)
        _ = read(alarm[0], &discarded, discarded.count)
        let ready = Set(requests.filter { $0.revents != 0 }.map(\.fd))
        let over = state.withLock { state in
          let over = state.waits.filter { $0.value.isCancelled || ready.contains($0.key) }
          for descriptor in over.keys { state.waits[descriptor] = nil }
          return over
        }
        for wait in over.values { wait.action() }
      }
    }

    /// Nil if there are none, and the thread is to end.
    private func descriptorsToWatch() -> [Int32]? {
      state.withLock { state in
        state.isRunning = !state.waits.isEmpty
        return state.isRunning ? Array(state.waits.keys) : nil
      }
    }
  }
#endif
