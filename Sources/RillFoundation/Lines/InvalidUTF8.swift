/// What `lines` does with bytes that are not valid UTF-8.
public enum InvalidUTF8: Sendable {
  /// Fails with a ``ReadError`` that names the line.
  case fail
  /// Puts the replacement character, U+FFFD, in their place, and goes on.
  case replace
}
