#if canImport(FoundationNetworking)
  import Foundation
  import FoundationNetworking
  import Rill

  // This Foundation traps if a task is cancelled while it is being looked up in a `URLCache`, and
  // gives no sign of when that is over. Disposal may come at any time, so requests go without one.
  extension URLSession {
    private struct Twin {
      weak var original: URLSession?
      let session: URLSession
    }

    private static let twins = Locked<[Twin]>([])

    var uncachedConfiguration: URLSessionConfiguration {
      let copy = configuration.copy() as! URLSessionConfiguration
      copy.urlCache = nil
      return copy
    }

    /// A session like this one but with no cache. It is kept, so that connections are used again.
    var safeToCancel: URLSession {
      guard configuration.urlCache != nil else { return self }
      // The old list is released after the lock, since a twin holds the user's delegate.
      let (session, _) = Self.twins.withLock { twins in
        let before = twins
        if let twin = twins.first(where: { $0.original === self }) { return (twin.session, before) }
        let session = URLSession(
          configuration: uncachedConfiguration, delegate: delegate, delegateQueue: delegateQueue)
        twins = twins.filter { $0.original != nil } + [Twin(original: self, session: session)]
        return (session, before)
      }
      return session
    }
  }
#else
  import Foundation

  extension URLSession {
    /// Apple's Foundation can cancel at any time, and so keeps its cache.
    var safeToCancel: URLSession { self }
  }
#endif
