/// Carries a value that is not `Sendable`, such as a managed object, through a signal.
///
/// ```swift
/// let selected = Subject<MainBound<Note>, Never>()
/// selected.mapOnMain { $0.value.title }
/// ```
///
/// Only the main actor can make one or open it. Like any value of a signal, it may be let go of on
/// another thread.
@MainActor public struct MainBound<Wrapped>: Sendable {
  /// The value that it carries.
  public let value: Wrapped

  /// Wraps `value`.
  public init(_ value: Wrapped) { self.value = value }
}
