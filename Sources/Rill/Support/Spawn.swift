/// Starts a task. Every task of the library starts here.
@usableFromInline @discardableResult
package func spawn(_ work: @escaping @Sendable () async -> Void) -> Task<Void, Never> {
  Task(operation: work)
}
