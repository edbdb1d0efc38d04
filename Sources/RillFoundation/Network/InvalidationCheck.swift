import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Tells whether a session has been invalidated, where that can be known.
///
/// Foundation stops the program if such a session is asked for a task, and has no way to ask first.
struct InvalidationCheck {
  private let session: URLSession
  #if !canImport(FoundationNetworking)
    private let hadDelegate: Bool
  #endif

  init(of session: URLSession) {
    self.session = session
    #if !canImport(FoundationNetworking)
      hadDelegate = session.delegate != nil
    #endif
  }

  /// What a request has to fail with, or nil if the session is not known to be invalid.
  var failure: URLSession.RequestError? {
    // Invalidating the shared session is documented to have no effect.
    guard session !== URLSession.shared, isInvalid else { return nil }
    let userInfo = [NSLocalizedDescriptionKey: "the session has been invalidated"]
    return .transport(URLError(.cancelled, userInfo: userInfo))
  }

  private var isInvalid: Bool {
    #if canImport(FoundationNetworking)
      // The private flag that this Foundation checks itself. A test fails if it is ever renamed.
      Mirror(reflecting: session).descendant("invalidated") as? Bool == true
    #else
      // A session lets go of its delegate when it becomes invalid, and at no other time.
      hadDelegate && session.delegate == nil
    #endif
  }
}
