import Foundation
import RillFoundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Why the program ends without success.
struct Exit: Error {
  /// The numbers are those of sysexits.h.
  enum Status: Int32 {
    case usage = 64
    case noGoodLine = 65
    case unreadable = 66
    case refused = 69
    case unexpected = 70
    case unfinished = 75
  }

  let status: Status
  let message: String

  init(_ status: Status, _ message: String) {
    self.status = status
    self.message = message
  }

  init(_ error: any Error) {
    switch error {
    case let error as Exit: self = error
    case let error as ReadError: self.init(.unreadable, "\(error)")
    case let error as URLSession.RequestError:
      self = error.mayPass ? Exit(.unfinished, "gave up: \(error)") : Exit(.refused, "\(error)")
    default: self.init(.unexpected, "\(error)")
    }
  }

  func now() -> Never {
    report(status == .usage ? "\(message)\n\(Options.usage)" : message)
    exit(status.rawValue)
  }
}
