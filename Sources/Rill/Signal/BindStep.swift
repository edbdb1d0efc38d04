/// What one step of `bind` does with a value.
public enum BindStep<Inner> {
  /// Take this inner stream and go on.
  case next(Inner)
  /// Take this inner stream, then stop reading the source.
  case last(Inner)
  /// Stop reading the source.
  case stop
}

extension BindStep: Sendable where Inner: Sendable {}
