import Foundation
import Synchronization
import Testing

/// An HTTP server on 127.0.0.1 that takes batches, for as long as this object lives.
///
/// The pointers are safe: each is to a local value, for the length of one system call.
final class Collector: Sendable {
  enum Answer {
    case accept
    case refuse(Int, headers: String = "")
    /// Closes the connection without a word.
    case drop
    /// Keeps the batch, but closes the connection in the middle of saying so.
    case acceptAndDrop
  }

  struct Request {
    let method: String
    let headers: [String: String]
    let body: String
    let time = ContinuousClock.now

    var id: String? { headers["idempotency-key"] }
    var lines: [String] { body.split(separator: "\n").map(String.init) }
  }

  private final class Log: Sendable {
    struct State {
      var requests: [Request] = []
      var kept: [Request] = []
      var (unanswered, mostUnanswered) = (0, 0)
      var isOpen = true
    }
    let state = Mutex(State())
  }

  let url: String
  private let listener: Int32
  private let log = Log()

  var requests: [Request] { log.state.withLock { $0.requests } }
  var mostAtOnce: Int { log.state.withLock { $0.mostUnanswered } }
  /// The lines that were kept, sorted. A batch that came again with the same id counts once.
  var lines: [String] {
    var ids = Set<String?>()
    return log.state.withLock { $0.kept }.filter { ids.insert($0.id).inserted }
      .flatMap(\.lines).sorted()
  }

  /// `answer` is told how many requests came before, and may block its connection's thread.
  convenience init(answer: @escaping @Sendable (Int) -> Answer) throws {
    try self.init()
    try open(answer: answer)
  }

  /// Takes a port, on which connections are refused until `open` is called.
  init() throws {
    #if canImport(Glibc)
      let listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
    #else
      let listener = socket(AF_INET, SOCK_STREAM, 0)
    #endif
    var address = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_addr.s_addr = inet_addr("127.0.0.1")
    var size = socklen_t(MemoryLayout<sockaddr_in>.size)
    let isBound = withUnsafeMutablePointer(to: &address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        bind(listener, $0, size) == 0 && getsockname(listener, $0, &size) == 0
      }
    }
    try #require(isBound)
    self.listener = listener
    url = "http://127.0.0.1:\(UInt16(bigEndian: address.sin_port))"
  }

  func open(answer: @escaping @Sendable (Int) -> Answer) throws {
    try #require(listen(listener, 64) == 0)
    Thread.detachNewThread { [listener, log] in
      while log.state.withLock({ $0.isOpen }) {
        // With a time-out, since closing a socket does not wake `accept` on every system.
        var wish = pollfd(fd: listener, events: Int16(POLLIN), revents: 0)
        guard poll(&wish, 1, 100) > 0 else { continue }
        let connection = Connection(socket: accept(listener, nil, nil))
        Thread.detachNewThread { Self.serve(connection, log, answer) }
      }
      close(listener)
    }
  }

  deinit { log.state.withLock { $0.isOpen = false } }

  private static func serve(_ connection: Connection, _ log: Log, _ answer: (Int) -> Answer) {
    defer { close(connection.socket) }
    guard let request = connection.readRequest() else { return }
    let index = log.state.withLock { state in
      state.requests.append(request)
      state.unanswered += 1
      state.mostUnanswered = max(state.mostUnanswered, state.unanswered)
      return state.requests.count - 1
    }
    let answer = answer(index)
    log.state.withLock { $0.unanswered -= 1 }
    switch answer {
    case .accept:
      log.state.withLock { $0.kept.append(request) }
      connection.writeHead(200, "Content-Length: 0\r\n")
    case .acceptAndDrop:
      log.state.withLock { $0.kept.append(request) }
      connection.writeHead(200, "Content-Length: 10\r\n")
    case .refuse(let status, let headers):
      connection.writeHead(status, "Content-Length: 0\r\n\(headers)")
    case .drop: break
    }
  }
}
