import Foundation
import Rill
import Testing

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// An HTTP server on 127.0.0.1 that lives as long as this object.
///
/// The pointers are safe: each is to a local value, for the length of one system call.
final class LoopbackServer: Sendable {
  /// A connection whose first request has come. It is closed when the handler returns.
  struct Exchange {
    fileprivate let socket: Int32
    /// How many connections came before this one.
    let index: Int

    /// False if the client has hung up.
    @discardableResult func write(_ text: String) -> Bool {
      let bytes = Array(text.utf8)
      return send(socket, bytes, bytes.count, Int32(MSG_NOSIGNAL)) >= 0
    }

    func answer(_ status: Int = 200, _ body: String, length: Int? = nil, headers: String = "") {
      write(
        "HTTP/1.1 \(status) Test\r\nContent-Length: \(length ?? body.utf8.count)\r\n"
          + "Content-Type: application/json\r\nConnection: close\r\n\(headers)\r\n\(body)")
    }

    /// Gives this answer to the first request and to each later one, until the client hangs up.
    func keepAnswering(_ body: String) {
      repeat {
        write("HTTP/1.1 200 Test\r\nContent-Length: \(body.utf8.count)\r\n\r\n\(body)")
      } while awaitRequest()
    }

    /// Whether the client hangs up within a minute.
    func awaitHangUp() -> Bool { isReadable(socket, within: 60_000) && nextByte() == nil }

    /// False if the client hangs up instead.
    @discardableResult fileprivate func awaitRequest() -> Bool {
      var head: [UInt8] = []
      while head.suffix(4) != [13, 10, 13, 10] {
        guard let byte = nextByte() else { return false }
        head.append(byte)
      }
      return true
    }

    private func nextByte() -> UInt8? {
      var byte: UInt8 = 0
      return recv(socket, &byte, 1, 0) == 1 ? byte : nil
    }
  }

  let url: URL
  /// A session that talks to the server directly, whatever proxies the system has.
  let session = makeSession()
  private let state = Locked((requests: 0, isOpen: true))

  var requests: Int { state.withLock { $0.requests } }

  /// Without a handler the port is bound but not listened on, so connections are refused.
  init(_ handler: (@Sendable (Exchange) -> Void)?) throws {
    #if canImport(Glibc)
      let listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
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
    try #require(isBound && (handler == nil || listen(listener, 64) == 0))
    url = try #require(URL(string: "http://127.0.0.1:\(UInt16(bigEndian: address.sin_port))/"))

    Thread.detachNewThread { [state] in
      while state.withLock({ $0.isOpen }) {
        guard let handler else {
          usleep(50_000)
          continue
        }
        guard isReadable(listener, within: 50) else { continue }
        let socket = accept(listener, nil, nil)
        let index = state.withLock { state in
          state.requests += 1
          return state.requests - 1
        }
        Thread.detachNewThread { Self.serve(Exchange(socket: socket, index: index), handler) }
      }
      close(listener)
    }
  }

  deinit { state.withLock { $0.isOpen = false } }

  static func makeSession(hasCache: Bool = true, delegate: (any URLSessionDelegate)? = nil)
    -> URLSession
  {
    let configuration = URLSessionConfiguration.ephemeral
    configuration.connectionProxyDictionary = [:]
    if !hasCache { configuration.urlCache = nil }
    return URLSession(configuration: configuration, delegate: delegate, delegateQueue: nil)
  }

  private static func serve(_ exchange: Exchange, _ handler: (Exchange) -> Void) {
    exchange.awaitRequest()
    handler(exchange)
    close(exchange.socket)
  }
}

private func isReadable(_ socket: Int32, within milliseconds: Int32) -> Bool {
  var request = pollfd(fd: socket, events: Int16(POLLIN), revents: 0)
  var result: Int32
  repeat { result = poll(&request, 1, milliseconds) } while result < 0 && errno == EINTR
  return result > 0
}
