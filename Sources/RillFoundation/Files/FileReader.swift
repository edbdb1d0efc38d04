import Foundation
import Rill

/// One subscription's reading of a file descriptor that it owns.
///
/// It reads on a queue of its own, and only when the read will not wait. While it is paused, or a
/// pipe is silent, it holds no thread.
final class FileReader: @unchecked Sendable {  // Safe: only `queue` touches the vars.
  private let queue = DispatchQueue(label: "Rill.FileReader", autoreleaseFrequency: .workItem)
  private let subscriber: Subscriber<Data, ReadError>
  private let path: String?
  private let chunkSize: Int
  private var descriptor: Int32?
  private var buffer: [UInt8] = []
  /// While this is true, the descriptor must stay open.
  private var isWatched = false

  init(_ subscriber: Subscriber<Data, ReadError>, path: String?, chunkSize: Int) {
    self.subscriber = subscriber
    self.path = path
    self.chunkSize = chunkSize
  }

  /// Opens the file at `path`. Without `O_NONBLOCK`, opening a named pipe would wait for a writer.
  func start(opening path: String) {
    queue.async { self.adopt(Self.attempt { open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) }) }
  }

  /// Reads a duplicate, so that the caller may close `original` at any time.
  func start(duplicating original: Int32) {
    let duplicate = Self.attempt { fcntl(original, F_DUPFD_CLOEXEC, 0) }
    queue.async { self.adopt(duplicate) }
  }

  private func adopt(_ opened: Result<Int32, POSIXError>) {
    switch opened {
    case .failure(let error): fail(error.code)
    case .success(let descriptor):
      self.descriptor = descriptor
      subscriber.onDispose { self.queue.async { self.stop() } }
      // The writing end of a pipe would never become readable, and so never report its error.
      guard fcntl(descriptor, F_GETFL) & O_ACCMODE != O_WRONLY else { return fail(.EBADF) }
      guard !Self.isDirectory(descriptor) else { return fail(.EISDIR) }
      buffer = [UInt8](repeating: 0, count: chunkSize)
      readWhenPossible()
    }
  }

  private func readWhenPossible() {
    guard let descriptor, !subscriber.isDisposed else { return stop() }
    if subscriber.isPaused { return subscriber.whenReady { self.goOn() } }
    guard Readiness.isReadable(descriptor) else { return awaitBytes(from: descriptor) }
    readChunk(from: descriptor)
  }

  private func readChunk(from descriptor: Int32) {
    // Safe: `buffer` has `chunkSize` bytes.
    switch Self.attempt({ read(descriptor, &buffer, chunkSize) }) {
    case .success(0):
      stop()
      subscriber.complete()
    case .success(let count):
      subscriber.send(buffer.withUnsafeBytes { Data(bytes: $0.baseAddress!, count: count) })
      goOn()
    case .failure(let error):
      if error.code == .EAGAIN { awaitBytes(from: descriptor) } else { fail(error.code) }
    }
  }

  private func awaitBytes(from descriptor: Int32) {
    isWatched = true
    PipeWatcher.shared.watch(descriptor) {
      self.queue.async {
        self.isWatched = false
        self.readWhenPossible()
      }
    }
  }

  private func goOn() { queue.async { self.readWhenPossible() } }

  private func fail(_ code: POSIXErrorCode) {
    stop()
    subscriber.fail(ReadError(.system(code), path: path))
  }

  private func stop() {
    if isWatched, let descriptor { return PipeWatcher.shared.cancel(descriptor) }
    if let descriptor = descriptor.take() { close(descriptor) }
  }

  /// Not every system calls a directory readable, and waiting for one would never end.
  private static func isDirectory(_ descriptor: Int32) -> Bool {
    // Not `fstat`, for which Apple asks every app to declare a reason.
    let directory = openat(descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)
    if directory >= 0 { close(directory) }
    return directory >= 0
  }

  /// Makes a system call, again if a signal interrupts it.
  private static func attempt<Value: BinaryInteger>(_ call: () -> Value) -> Result<
    Value, POSIXError
  > {
    while true {
      let result = call()
      if result >= 0 { return .success(result) }
      let code = errno
      if code != EINTR { return .failure(POSIXError(POSIXErrorCode(rawValue: code) ?? .EIO)) }
    }
  }
}
