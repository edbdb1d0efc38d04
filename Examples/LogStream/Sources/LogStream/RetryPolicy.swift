import Foundation
import RillFoundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Says whether to send a batch again, and when.
struct RetryPolicy {
  let retries: Int

  /// Nil gives up. The waits double up to half a minute, unless the server asks for longer.
  func wait(after error: URLSession.RequestError, attempt: Int, now: Date = .now) -> Duration? {
    guard attempt <= retries, error.mayPass else { return nil }
    // The random part keeps requests that failed together from coming back together.
    let backoff = min(0.1 * pow(2, Double(attempt)), 30) * .random(in: 0.5...1)
    return .seconds(max(backoff, error.secondsToWait(from: now) ?? 0))
  }
}

extension URLSession.RequestError {
  /// Whether the same request could succeed later.
  var mayPass: Bool {
    switch self {
    case .status(let code, _):
      [408, 429, 500, 502, 503, 504].contains(code)
    case .transport(let error):
      // On Linux, a dropped connection can also have the last two codes.
      [
        .timedOut, .cannotFindHost, .dnsLookupFailed, .cannotConnectToHost,
        .notConnectedToInternet, .networkConnectionLost, .badServerResponse, .unknown,
      ].contains(error.code)
    }
  }

  /// `Retry-After` holds either a number of seconds or a date.
  fileprivate func secondsToWait(from now: Date) -> Double? {
    guard case .status(_, let reply) = self,
      let text = (reply.response as? HTTPURLResponse)?.value(forHTTPHeaderField: "Retry-After")
    else { return nil }
    if let seconds = UInt32(text) { return Double(seconds) }
    let format = DateFormatter()
    format.locale = Locale(identifier: "en_US_POSIX")
    format.dateFormat = "EEE, dd MMM yyyy HH:mm:ss zzz"
    return format.date(from: text)?.timeIntervalSince(now)
  }
}
