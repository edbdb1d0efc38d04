import Foundation

/// The server's end of one HTTP exchange.
///
/// The pointers are safe: each is to a local array, for the length of one system call.
struct Connection {
  let socket: Int32

  /// Nil if the client hangs up first.
  func readRequest() -> Collector.Request? {
    var head: [UInt8] = []
    while head.suffix(4) != [13, 10, 13, 10] {
      guard let byte = read(1) else { return nil }
      head += byte
    }
    let lines = String(decoding: head, as: UTF8.self).split(separator: "\r\n")
    var headers: [String: String] = [:]
    for line in lines.dropFirst() {
      let parts = line.split(separator: ": ", maxSplits: 1)
      headers[parts[0].lowercased()] = parts.last.map(String.init)
    }
    guard let body = read(headers["content-length"].flatMap { Int($0) } ?? 0) else { return nil }
    return Collector.Request(
      method: String(lines[0].prefix { $0 != " " }), headers: headers,
      body: String(decoding: body, as: UTF8.self))
  }

  func writeHead(_ status: Int, _ headers: String) {
    let bytes = Array("HTTP/1.1 \(status) Test\r\nConnection: close\r\n\(headers)\r\n".utf8)
    _ = send(socket, bytes, bytes.count, Int32(MSG_NOSIGNAL))
  }

  private func read(_ count: Int) -> [UInt8]? {
    var bytes: [UInt8] = []
    while bytes.count < count {
      var piece = [UInt8](repeating: 0, count: count - bytes.count)
      let length = recv(socket, &piece, piece.count, 0)
      if length < 0 && errno == EINTR { continue }
      guard length > 0 else { return nil }
      bytes += piece.prefix(length)
    }
    return bytes
  }
}
