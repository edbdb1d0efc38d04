import Rill
import RillTesting
import Testing

/// Answers after a second, but fails the first two requests for each query.
private actor FlakyBackend {
  let clock: any Clock<Duration>
  let log: Shared<[String]>
  private var attempts: [String: Int] = [:]

  init(clock: any Clock<Duration>, log: Shared<[String]>) {
    self.clock = clock
    self.log = log
  }

  func search(_ query: String) async throws -> String {
    attempts[query, default: 0] += 1
    log.append(query)
    do { try await clock.sleep(for: .seconds(1)) } catch {
      log.append("cancelled \(query)")
      throw error
    }
    guard attempts[query] == 3 else { throw TestError() }
    return query.uppercased()
  }
}

@Suite struct TypeAheadTests {
  /// Returns how many of `runs` went wrong.
  private static func typeAhead(runs: Int, isolation: isolated (any Actor)? = #isolation) -> Int {
    (0..<runs).count { _ in
      let (scheduler, log, shown) = (TestScheduler(), Shared<[String]>([]), Shared<[String]>([]))
      let (backend, text) = (
        FlakyBackend(clock: scheduler.clock, log: log), Subject<String, Never>()
      )
      text.debounce(.milliseconds(300), on: scheduler)
        .flatMapLatest { query in Signal.task { try await backend.search(query) }.retry(2) }
        .subscribe(isolation: isolation, onNext: shown.append, onError: { shown.append("\($0)") })
      for (query, pause) in [("r", 100), ("ri", 1800), ("rill", 3299)] {
        text.send(query)
        scheduler.advance(by: .milliseconds(pause))
      }
      let early = shown.value
      scheduler.advance(by: .milliseconds(1))
      return early != [] || shown.value != ["RILL"]
        || log.value != ["ri", "ri", "cancelled ri", "rill", "rill", "rill"]
    }
  }

  @Test func aTypeAheadPassesAThousandTimesInARow() { #expect(Self.typeAhead(runs: 1000) == 0) }

  @Test @MainActor func soItDoesOnTheMainActor() async {
    for _ in 0..<50 {
      #expect(Self.typeAhead(runs: 20) == 0)
      // Other tests need the main actor too.
      await Task.yield()
    }
  }
}
