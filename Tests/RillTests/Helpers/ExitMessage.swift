import Testing

extension ExitTest.Result? {
  /// Whether the process wrote `text` to standard error, which the exit test has to observe.
  func mentions(_ text: String) -> Bool {
    String(decoding: self?.standardErrorContent ?? [], as: UTF8.self).contains(text)
  }
}
