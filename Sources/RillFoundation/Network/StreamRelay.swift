#if canImport(FoundationNetworking)
  import Foundation
  import FoundationNetworking

  /// Passes a task's body and its end on to its ``StreamedRequest``.
  ///
  /// This Foundation asks a task's own delegate about redirects and challenges, but gives these two
  /// to the delegate of the session.
  final class StreamRelay: NSObject, URLSessionDataDelegate, Sendable {
    func urlSession(_ session: URLSession, dataTask task: URLSessionDataTask, didReceive data: Data)
    {
      (task.delegate as? StreamedRequest)?.urlSession(session, dataTask: task, didReceive: data)
    }

    func urlSession(
      _ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?
    ) {
      (task.delegate as? StreamedRequest)?.urlSession(
        session, task: task, didCompleteWithError: error)
    }
  }
#endif
