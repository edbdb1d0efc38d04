/// A precondition on an argument. Unlike `precondition`, it prints its message in release too.
@inlinable @inline(__always)
package func require(
  _ holds: Bool, _ message: @autoclosure () -> String,
  file: StaticString = #fileID, line: UInt = #line
) {
  if !holds { fatalError(message(), file: file, line: line) }
}
