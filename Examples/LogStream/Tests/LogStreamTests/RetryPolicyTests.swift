import Foundation
import RillFoundation
import Testing

@testable import LogStream

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

struct RetryPolicyTests {
  private let policy = RetryPolicy(retries: 5000)

  @Test(arguments: [(1, 0.2), (2, 0.4), (5, 3.2), (9, 30), (5000, 30)])
  func waitsDoubleUpToALimit(attempt: Int, longest: Double) throws {
    let error = URLSession.RequestError.transport(URLError(.cannotConnectToHost))
    let wait = try #require(policy.wait(after: error, attempt: attempt))
    #expect((Duration.seconds(longest / 2)...Duration.seconds(longest)).contains(wait))
  }

  @Test(arguments: [URLError.Code.cancelled, .serverCertificateUntrusted, .badURL])
  func aLastingFaultIsNotRetried(code: URLError.Code) {
    #expect(policy.wait(after: .transport(URLError(code)), attempt: 1) == nil)
  }

  @Test(arguments: ["120", "Thu, 01 Jan 1970 00:02:00 GMT"])
  func retryAfterIsSecondsOrADate(header: String) throws {
    #expect(try firstWait(retryAfter: header) == .seconds(120))
  }

  @Test(arguments: ["0", "-5", "soon", "1e400", "Wed, 31 Dec 1969 00:00:00 GMT"])
  func aUselessRetryAfterLeavesTheBackoff(header: String) throws {
    #expect(
      (Duration.seconds(0.1)...Duration.seconds(0.2)).contains(try firstWait(retryAfter: header)))
  }

  private func firstWait(retryAfter header: String) throws -> Duration {
    let response = try #require(
      HTTPURLResponse(
        url: URL(filePath: "/"), statusCode: 503, httpVersion: nil,
        headerFields: ["Retry-After": header]))
    let error = URLSession.RequestError.status(503, .init(data: Data(), response: response))
    return try #require(policy.wait(after: error, attempt: 1, now: Date(timeIntervalSince1970: 0)))
  }
}
