import Foundation
import Rill

extension SignalSource where Value == Data {
  /// Gives each line, good or bad, to `onLine`, until the subscription ends.
  ///
  /// Each subscription has a copy of `splitter`. A fault of the whole text goes through `failure`.
  func split<U>(
    by splitter: LineSplitter, failure: @escaping @Sendable (ReadError) -> Failure,
    onLine:
      @escaping @Sendable (LineSplitter.Line, _ number: Int, borrowing Emitter<U, Failure>) -> Void
  ) -> Signal<U, Failure> {
    @Sendable func offer(
      _ line: LineSplitter.Line, _ number: Int, to output: borrowing Emitter<U, Failure>
    ) -> Bool {
      guard !output.isDisposed else { return false }
      onLine(line, number, output)
      return true
    }
    return transform(state: splitter) { splitter, chunk, output in
      do throws(ReadError) {
        try splitter.add(chunk) { offer($0, $1, to: output) }
      } catch {
        output.fail(failure(error))
      }
    } onCompleted: { splitter, output in
      do throws(ReadError) {
        try splitter.finish { offer($0, $1, to: output) }
      } catch {
        output.fail(failure(error))
      }
    }
  }
}
