import Dispatch

/// How work gets to the scheduler that is running some code.
package final class WayBack: Equatable, Sendable {
  typealias Work = @Sendable () -> Void

  private static let ofThread = ThreadScoped<WayBack>()

  private let schedule: @Sendable (@escaping Work) -> Void
  private let queue: DispatchQueue?

  init(_ schedule: @escaping @Sendable (@escaping Work) -> Void) {
    (self.schedule, queue) = (schedule, nil)
  }

  init(to queue: DispatchQueue) { (schedule, self.queue) = ({ queue.async(execute: $0) }, queue) }

  package static func == (one: WayBack, other: WayBack) -> Bool {
    one === other || one.queue != nil && one.queue === other.queue
  }

  /// Nil outside `mark`.
  static var marked: WayBack? { ofThread.current }

  /// Call on the scheduler. The outermost counts, since one that runs inside it only borrows its thread.
  static func mark(_ wayBack: WayBack?, during body: () -> Void) {
    ofThread.withValue(marked ?? wayBack, body)
  }

  func send(_ work: @escaping Work) { schedule { Self.mark(self, during: work) } }
}
