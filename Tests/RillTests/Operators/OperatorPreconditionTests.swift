import Rill
import Testing

@Suite struct OperatorPreconditionTests {
  typealias Source = Signal<Int, Never>

  static let bugs: [String: @Sendable (Source) -> Any] = [
    "take: count must not be negative": { $0.take(-1) },
    "skip: count must not be negative": { $0.skip(-1) },
    "takeLast: count must not be negative": { $0.takeLast(-1) },
    "repeat: count must not be negative": { $0.repeat(-1) },
    "retry: count must not be negative": { $0.retry(-1) },
    "retry: count": { $0.retry(-1, backoff: Backoff(initial: .zero), on: .immediate) },
    "chunks: count must be positive": { $0.chunks(of: 0) },
    "chunks: maxCount must be positive": { $0.chunks(for: .zero, maxCount: 0, on: .immediate) },
    "windows: count must be positive": { $0.windows(of: 0) },
    "windows: maxCount must be positive": { $0.windows(for: .zero, maxCount: 0, on: .immediate) },
    "flatMap: maxConcurrent must be positive": { $0.flatMap(maxConcurrent: 0, Source.just) },
    "flatten: maxConcurrent must be positive": { $0.map(Source.just).flatten(maxConcurrent: 0) },
    "expand: maxConcurrent must be positive": { $0.expand(maxConcurrent: 0, Source.just) },
    "interval: period must be positive": { _ in Source.interval(.zero, on: .immediate) },
    "Backoff: multiplier must be at least 1": { _ in Backoff(initial: .zero, multiplier: 0.5) },
    "Backoff: multiplier": { _ in Backoff(initial: .zero, multiplier: .nan) },
    "Backoff: jitter must be between 0 and 1": { _ in Backoff(initial: .zero, jitter: 1.5) },
  ]

  @Test(arguments: bugs.keys.sorted()) func anArgumentThatCanOnlyBeABugIsNamed(message: String)
    async
  {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      [message = message as String] in
      _ = OperatorPreconditionTests.bugs[message]?(.empty)
    }
    #expect(result.mentions(message))
  }
}
