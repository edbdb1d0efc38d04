/// Compares values that need not be `Equatable`, such as the tuples that `zip` makes.
enum Likeness {
  /// Objects that are not `Equatable` match only themselves.
  case strict
  /// Such objects match any of their class, for comparing two runs that each made their own.
  case acrossRuns

  /// Uses `==` where there is one, and otherwise compares part by part.
  func matches(_ one: Any, _ other: Any) -> Bool {
    if let one = one as? any Equatable { return Self.isEqual(one, other) }
    guard type(of: one) == type(of: other) else { return false }
    if type(of: one) is AnyClass {
      return self == .acrossRuns || one as AnyObject === other as AnyObject
    }
    let (ours, theirs) = (Mirror(reflecting: one), Mirror(reflecting: other))
    guard ours.children.count == theirs.children.count else { return false }
    if ours.children.isEmpty { return String(reflecting: one) == String(reflecting: other) }
    if ours.displayStyle == .dictionary {
      return ours.children.allSatisfy { entry in
        theirs.children.contains { matches(entry.value, $0.value) }
      }
    }
    return ours.children.elementsEqual(theirs.children) {
      $0.label == $1.label && matches($0.value, $1.value)
    }
  }

  private static func isEqual<Value: Equatable>(_ one: Value, _ other: Any) -> Bool {
    (other as? Value).map { $0 == one } ?? false
  }
}
