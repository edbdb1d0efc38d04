#if canImport(FoundationNetworking)
  import Foundation
  import FoundationNetworking
  import Rill

  /// The sessions that make requests in place of a user's. They are kept, so that their connections
  /// are used again.
  ///
  /// They have no cache. This Foundation traps if a task is cancelled while it is being looked up
  /// in a `URLCache`, and gives no sign of when that is over, while disposal may come at any time.
  final class StandInSessions: Sendable {
    private struct Entry {
      weak var original: URLSession?
      let standIns: StandInSessions
    }

    private static let entries = Locked<[Entry]>([])
    private static let idleLimit = 8

    private let configuration: URLSessionConfiguration
    private let twin = Locked<URLSession?>(nil)
    private let idle = Locked<[URLSession]>([])

    private init(configuration original: URLSessionConfiguration) {
      configuration = original.copy() as! URLSessionConfiguration
      configuration.urlCache = nil
    }

    /// Also lets go of those whose original is gone.
    static func of(_ original: URLSession) -> StandInSessions {
      // The old list is released after the lock, since a twin holds the user's delegate.
      let (standIns, before) = entries.withLock { entries in
        let before = entries
        entries.removeAll { $0.original == nil }
        if let entry = entries.first(where: { $0.original === original }) {
          return (entry.standIns, before)
        }
        let standIns = StandInSessions(configuration: original.configuration)
        entries.append(Entry(original: original, standIns: standIns))
        return (standIns, before)
      }
      return withExtendedLifetime(before) { standIns }
    }

    /// The one session that has the delegate and the delegate queue of `original`.
    func twin(of original: URLSession) -> URLSession {
      twin.withLock { twin in
        let session =
          twin
          ?? URLSession(
            configuration: configuration, delegate: original.delegate,
            delegateQueue: original.delegateQueue)
        twin = session
        return session
      }
    }

    /// A session for one stream at a time, so that a slow consumer holds up no other stream.
    func borrowForStreaming() -> URLSession {
      idle.withLock { $0.popLast() }
        ?? URLSession(configuration: configuration, delegate: StreamRelay(), delegateQueue: nil)
    }

    func giveBack(_ session: URLSession) {
      idle.withLock { if $0.count < Self.idleLimit { $0.append(session) } }
    }
  }
#endif
