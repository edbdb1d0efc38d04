import Rill
import RillTesting
import Testing

@Suite(.timeLimit(.minutes(10))) struct CachedResultTests {
  let scheduler = TestScheduler()
  let source = Producer<Int, TestError>()
  let cache: CachedResult<Int, TestError>

  /// Each result lasts as many seconds as it says.
  init() { cache = CachedResult(source, expiresAfter: { .seconds($0) }, on: scheduler) }

  @Test func callersShareARunWhoseResultIsKeptUntilItExpires() {
    let callers = [cache.record(), cache.record()]
    scheduler.advance(by: .seconds(100))
    source.latest.send(10)
    scheduler.advance(by: .milliseconds(9999))
    for caller in callers + [cache.record()] { #expect(caller.events == [.next(10), .completed]) }
    #expect(source.starts == 1 && source.live.value == 0)
    scheduler.advance(by: .milliseconds(1))
    #expect(cache.record().events == [] && source.starts == 2)
  }

  @Test func aFailureIsNotKept() {
    let (plain, retrying) = (cache.record(), cache.retry(1).record())
    source.latest.fail(TestError())
    source.latest.send(10)
    #expect(plain.error == TestError() && retrying.values == [10] && source.starts == 2)
  }

  @Test func theRunEndsWithItsLastCaller() {
    let (first, second) = (cache.record(), cache.record())
    first.dispose()
    #expect(source.live.value == 1)
    second.dispose()
    #expect(source.live.value == 0)
    source.latest.send(10)
    #expect(cache.record().events == [] && source.starts == 2)
  }

  @Test(arguments: [true, false]) func aRunThatWasInvalidatedIsNotKept(endsFirst: Bool) {
    let early = cache.record()
    cache.invalidate()
    let late = cache.record()
    for index in endsFirst ? [0, 1] : [1, 0] { source.subscribers.value[index].send(10 + index) }
    #expect([early.values, late.values, cache.record().values] == [[10], [11], [11]])
    cache.invalidate()
    let abandoned = cache.record()
    cache.invalidate()
    abandoned.dispose()
    #expect(source.starts == 3 && source.live.value == 0)
  }

  @Test func manyRefusalsOfOneResultCauseOneRun() {
    let renewing = cache.flatMap { [cache] refused in
      cache.invalidate { $0 == refused }
      return cache.signal
    }
    let callers = (0..<3).map { _ in renewing.record() }
    source.latest.send(10)
    source.latest.send(20)
    cache.invalidate { $0 == 10 }
    #expect((callers + [cache.record()]).map(\.values) == [[20], [20], [20], [20]])
    #expect(source.starts == 2)
  }

  @Test func concurrentTasksCauseOneRun() async {
    for _ in 0..<100 {
      let runs = Shared(0)
      let token = CachedResult { runs.increment() }
      await withTaskGroup { group in
        for _ in 0..<8 { group.addTask { #expect(await token.firstValue() == 1) } }
      }
    }
  }
}
