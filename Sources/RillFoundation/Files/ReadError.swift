import Foundation

/// Why a file could not be read, or bytes could not be taken as lines of text.
public struct ReadError: Error, Hashable {
  /// What went wrong.
  public enum Reason: Hashable, Sendable {
    /// The system refused, with this `errno`: the file is missing, a directory, or unreadable.
    case system(POSIXErrorCode)
    /// The URL is not a file URL.
    case notAFileURL
    /// The line is not valid UTF-8.
    case invalidUTF8
    /// The line has more bytes than `limit`.
    case lineTooLong(limit: Int)
    /// The text begins with the byte-order mark of this encoding, and so is not UTF-8.
    case unsupportedEncoding(String)
  }

  /// What went wrong.
  public let reason: Reason
  /// The path of the file, or nil for a file handle or a signal of bytes.
  public let path: String?
  /// The line at fault, counting from 1, or nil if the fault is not in the text.
  public let line: Int?

  /// Creates an error, as a test double may need to.
  public init(_ reason: Reason, path: String? = nil, line: Int? = nil) {
    self.reason = reason
    self.path = path
    self.line = line
  }
}

extension ReadError: LocalizedError, CustomStringConvertible {
  /// The place and the cause, such as "app.log: line 3: not valid UTF-8".
  public var description: String {
    Self.describe(cause, path: path, line: line)
  }

  /// The same as ``description``.
  public var errorDescription: String? { description }

  static func describe(_ cause: String, path: String?, line: Int?) -> String {
    [path, line.map { "line \($0)" }, cause].compactMap { $0 }.joined(separator: ": ")
  }

  /// The description, without the place.
  var cause: String {
    switch reason {
    // Safe: `strerror` returns a terminated string, which is copied at once.
    case .system(let code): String(cString: strerror(code.rawValue))
    case .notAFileURL: "not a file URL; make one with URL(filePath:)"
    case .invalidUTF8: "not valid UTF-8; convert the text to UTF-8"
    case .lineTooLong(let limit): "longer than \(limit) bytes; raise maxLineLength to read it"
    case .unsupportedEncoding(let name):
      "the text is \(name), going by its byte-order mark; convert it to UTF-8"
    }
  }
}
