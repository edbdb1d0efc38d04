import Foundation
import Rill
import RillFoundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Posts batches, and tries again while that is worth it.
struct Uploader {
  private let url: URL
  private let policy: RetryPolicy
  private let session: URLSession

  init(_ options: Options) {
    let configuration = URLSessionConfiguration.ephemeral
    configuration.httpMaximumConnectionsPerHost = options.concurrency
    session = URLSession(configuration: configuration)
    url = options.url
    policy = RetryPolicy(retries: options.retries)
  }

  func post(_ batch: Batch) async throws {
    var request = URLRequest(url: url)
    request.httpMethod = "POST"
    request.httpBody = batch.body
    request.setValue("application/x-ndjson", forHTTPHeaderField: "Content-Type")
    request.setValue(batch.id.uuidString, forHTTPHeaderField: "Idempotency-Key")

    let attempts = session.signal(for: request).retry(on: .serial()) { error, attempt in
      guard let wait = policy.wait(after: error, attempt: attempt) else { return nil }
      report("\(error); trying again in \(String(format: "%.1f", wait / .seconds(1))) s")
      return wait
    }
    guard let reply = try await attempts.firstValue() else { throw CancellationError() }

    // A redirect can turn the POST into a GET, which succeeds without the lines.
    if let final = reply.response.url, final != url {
      throw Exit(.refused, "the server redirects to \(final); give the final URL")
    }
  }
}
