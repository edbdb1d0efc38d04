import Rill
import RillTesting
import Testing

private typealias Source = Signal<Int, TestError>
private typealias Step = @Sendable (Source, TestScheduler) -> Source

private let second = Duration.seconds(1)

private func later(_ value: Int, on time: TestScheduler) -> Source {
  Signal.timer(second, on: time).map(to: value).setFailureType(to: TestError.self)
}

private func job(on time: TestScheduler) -> @Sendable (Int) async -> Int {
  { value in
    try? await time.sleep(1)
    return value
  }
}

/// Each holds values for later, and sends them all.
private let holders: [String: Step] = [
  "concatMap": { values, time in values.concatMap { later($0, on: time) } },
  "a limited flatMap": { values, time in values.flatMap(maxConcurrent: 3) { later($0, on: time) } },
  "a limited flatten": { values, time in
    values.map { later($0, on: time) }.flatten(maxConcurrent: 3)
  },
  "mapAsync": { $0.mapAsync(job(on: $1)) },
  "mapAsync, unordered": { $0.mapAsync(maxConcurrent: 3, ordered: false, job(on: $1)) },
  "mapAsync, by key": { $0.mapAsync(maxConcurrent: 3, orderedBy: parity, job(on: $1)) },
  "flatMapGroups": { values, time in
    values.flatMapGroups(
      by: { $0 % 4 }, { $1.deliver(on: time).setFailureType(to: TestError.self) })
  },
  // A group fails too, and an inner signal's error is passed on at once.
  "groups in turn": { values, time in
    values.groupBy(parity).concatMap { $0.deliver(on: time).catch { _ in Source.empty } }
  },
  "windows in turn": { values, time in values.windows(of: 7).concatMap { $0.deliver(on: time) } },
  "chunks": { values, _ in values.chunks(of: 7).flatMap { Source.from($0) } },
  "timed chunks": { $0.chunks(for: second, on: $1).flatMap { Source.from($0) } },
  "weighed chunks": {
    $0.chunks(for: second, maxWeight: 7, weight: parity, on: $1).flatMap { Source.from($0) }
  },
  "triggered chunks": { values, _ in
    values.chunks(until: Signal<Void, Never>.never).flatMap { Source.from($0) }
  },
  "buffer": { $0.buffer(size: 5000, whenFull: .dropOldest).deliver(on: $1) },
  "deliver(on:)": { $0.deliver(on: $1) },
  "delay": { $0.delay(second, on: $1) },
  "rateLimit": { $0.rateLimit(2, per: second, on: $1) },
  "startWith(snapshot:)": { $0.startWith(snapshot: later(0, on: $1).ignoreValues()) },
  "a loop's values": { values, _ in Signal.from(values.values) },
]

/// Each holds only the latest value.
private let thinners: [String: Step] = [
  "debounce": { $0.debounce(second, on: $1) },
  "throttle": { $0.throttle(second, latest: true, on: $1) },
  "mapLatestAsync": { $0.mapLatestAsync(job(on: $1)) },
]

/// Each has a signal running beside its source, with no queue between them.
private let companions: [String: Step] = [
  "flatMap": { values, time in values.flatMap { later($0, on: time) } },
  "bind": { values, time in values.bind { { .next(later($0, on: time)) } } },
  "flatMapLatest": { values, time in values.flatMapLatest { later($0, on: time) } },
  "flatMapFirst": { values, time in values.flatMapFirst { later($0, on: time) } },
  "merge": { later(0, on: $1).merge(with: $0.ignoreValues()) },
  "zip": { $0.zip(with: later(0, on: $1)).map(\.0) },
  "combineLatest": { $0.combineLatest(with: later(0, on: $1)).map(\.0) },
  "mergeSorted": { Source.mergeSorted([$0, later(0, on: $1)], by: <) },
]

@Sendable private func quarter(_ index: Int) -> Source { .from(index * 500..<(index + 1) * 500) }

/// Each makes a synchronous signal of 2,000 rows of its source's value.
private let unpackers: [String: @Sendable (Source) -> Source] = [
  "flatMap": { $0.flatMap { _ in .from(0..<2000) } },
  "flatMap of a plan": { $0.flatMap { _ in Source.from(0..<900).concat(.from(900..<2000)) } },
  "flatMap of a flatMap": { $0.flatMap { _ in Source.from(0..<4).flatMap(quarter) } },
  "flatMap of a mapped flatMap": {
    $0.flatMap { _ in Source.from(0..<4).flatMap(quarter).map { $0 } }
  },
  "flatMap of a merge": { $0.flatMap { _ in .merge((0..<4).map(quarter)) } },
  "flatMap of a merge and more": {
    $0.flatMap { _ in Source.merge((0..<3).map(quarter)).concat(quarter(3)) }
  },
  "flatMap of a concatMap": { $0.flatMap { _ in Source.from(0..<4).concatMap(quarter) } },
  "flatMapLatest of a flatMap": { $0.flatMapLatest { _ in Source.from(0..<4).flatMap(quarter) } },
  "bind": { $0.bind { { _ in .next(Source.from(0..<2000)) } } },
  "flatMapLatest": { $0.flatMapLatest { _ in .from(0..<2000) } },
  "flatMapFirst": { $0.flatMapFirst { _ in .from(0..<2000) } },
]

/// An error keeps its place in line.
@Suite struct ErrorOrderTests {
  private let time = TestScheduler()

  private func failing(after count: Int) -> Source {
    Source.from(0..<count).concat(.error(TestError()))
  }

  @Test(arguments: holders.keys.sorted(), [0, 5, 600])
  func anErrorComesAfterEveryEarlierValue(step: String, count: Int) {
    let got = holders[step]!(failing(after: count), time).record()
    time.run()
    #expect(got.values.sorted() == Array(0..<count) && got.error == TestError())
  }

  @Test(arguments: thinners.keys.sorted()) func anErrorComesAfterTheLatestValue(step: String) {
    let got = thinners[step]!(failing(after: 5), time).record()
    time.run()
    #expect(got.events.suffix(2) == [.next(4), .error(TestError())])
  }

  @Test(arguments: companions.keys.sorted()) func withNoQueueTheFirstErrorEndsAll(step: String) {
    let got = companions[step]!(failing(after: 5), time).record()
    #expect(got.events == [.error(TestError())])
    time.run()
    #expect(time.now == .zero)
  }

  @Test(arguments: unpackers.keys.sorted(), [false, true])
  func anErrorWaitsForAnInnerSignalThatOnlyAPauseHoldsBack(step: String, isLive: Bool) {
    let pages = Subject<Int, TestError>()
    let got = unpackers[step]!(isLive ? pages.signal : failing(after: 1)).deliver(on: time).record()
    pages.send(0)
    pages.fail(TestError())
    time.run()
    #expect(got.values.sorted() == Array(0..<2000) && got.error == TestError())
  }

  @Test(
    arguments: unpackers.keys.filter { !$0.contains("Latest") && $0 != "flatMapFirst" }.sorted())
  func soItDoesForThoseThatBeginInThePause(step: String) {
    let pages = Subject<Int, TestError>()
    let got = unpackers[step]!(pages.signal).deliver(on: time).record()
    for page in 0..<3 { pages.send(page) }
    pages.fail(TestError())
    time.run()
    #expect(got.values.sorted() == (0..<6000).map { $0 / 3 } && got.error == TestError())
  }

  @Test func aCursorOfPagesLosesNoRowUnderRetry() {
    let position = Shared(0)
    let pages = Source.deferred { position.value == 0 ? failing(after: 3) : .from(3..<5) }
      .doOnNext { position.value = $0 + 1 }.deliver(on: time)
    let got = pages.flatMap { .from($0 * 1000..<($0 + 1) * 1000) }.retry(1)
      .slowly(.milliseconds(1), on: time).record()
    time.run()
    #expect(got.values.sorted() == Array(0..<5000) && got.isCompleted)
  }

  @Test func anErrorDoesNotWaitForAnInnerSignalThatHasAThreadOfItsOwn() {
    let (pages, stalled) = (Subject<Int, TestError>(), TestScheduler())
    let got = pages.flatMap { $0 == 0 ? Source.from(0...).subscribe(on: time) : .from(-2000..<0) }
      .deliver(on: stalled).record()
    pages.send(0)
    time.run()
    pages.send(1)
    pages.fail(TestError())
    for _ in 0..<100 { for scheduler in [stalled, time] { scheduler.run() } }
    #expect(got.values.filter { $0 < 0 } == Array(-2000..<0) && got.error == TestError())
  }

  @Test func disposalEndsTheWaitOfAnError() {
    let (read, errors) = (Shared(0), Shared(0))
    let got = failing(after: 1).flatMap { _ in Source.from(0...).doOnNext { _ in read.increment() }
    }
    .doOnError { _ in errors.increment() }.deliver(on: time).record()
    let before = read.value
    got.dispose()
    time.run()
    #expect(read.value == before && errors.value == 0)
  }

  @Test(arguments: holders.keys.sorted()) func aRetryThatResumesLosesNothing(step: String) {
    let position = Shared(0)
    let cursor = Source.deferred {
      position.value == 0 ? failing(after: 300) : .from(position.value..<400)
    }.doOnNext { position.value = $0 + 1 }
    let got = holders[step]!(cursor, time).retry(1).record()
    time.run()
    #expect(got.values.sorted() == Array(0..<400) && got.isCompleted)
  }
}
