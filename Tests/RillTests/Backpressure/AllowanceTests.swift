import Rill
import RillTesting
import Testing

private typealias Ints = Signal<Int, Never>

/// Sources of three values.
private let shortSources: [String: @Sendable () -> Ints] = [
  "an array": { .from([1, 2, 3]) },
  "a stride": { .from(stride(from: 1, to: 4, by: 1)) },
  "a part of an endless one": { Ints.from(1...).take(3) },
  "a repeat": { Ints.just(1).repeat(3) },
  "an async sequence": { Signal.from(Ints.from(1...3).values) },
  "a stream that asks": {
    Ints.stream { subscriber in
      for value in 1...3 {
        await subscriber.ready()
        subscriber.send(value)
      }
    }
  },
  "jobs": { Ints.from(1...3).mapAsync { $0 } },
]

/// A pause holds back only those who fill the queue.
@Suite struct AllowanceTests {
  private let time = TestScheduler()
  private let stuck = TestScheduler()
  private let read = Shared(0)

  @Test(arguments: shortSources.keys.sorted()) func aShortSourceEndsBesideAFlood(kind: String) {
    let hasEnded = Shared(false)
    let short = shortSources[kind]!().doOnCompleted { hasEnded.value = true }
    let got = Ints.from(0...).merge(with: short).deliver(on: stuck).record()
    time.run()
    #expect(hasEnded.value)
    got.dispose()
  }

  @Test func eachFloodGetsOneAllowance() {
    let floods = Array(repeating: Ints.from(0...).counted(in: read), count: 3)
    let got = Ints.merge(floods).deliver(on: stuck).record()
    #expect((256...4 * 256).contains(read.value))
    got.dispose()
  }

  @Test func theLimitOfPrefetchBelongsToItsInput() {
    let large = Ints.from(0..<100_000).counted(in: read).subscribe(on: time).prefetch(2)
    let got = large.merge(with: Ints.never.prefetch(10_000)).deliver(on: stuck).record()
    time.run()
    #expect(read.value == 2)
    got.dispose()
  }

  @Test func aSmallPrefetchDoesNotHoldAnotherInputBack() {
    let other = Ints.from(0..<200).counted(in: read)
    let got = Ints.from(0...).prefetch(2).merge(with: other).deliver(on: stuck).record()
    #expect(read.value == 200)
    got.dispose()
  }

  /// No input sends a limit's worth itself, but each causes far more.
  @Test(arguments: [(200, 2), (200, 3), (10, 5), (3, 10)], [false, true])
  func nestedShortCollectionsDoNotMultiply(shape: (size: Int, depth: Int), isInOrder: Bool) {
    let row = Ints.from(0..<shape.size)
    let all = (1..<shape.depth).reduce(row) { outer, _ in
      isInOrder ? outer.concatMap { _ in row } : outer.flatMap { _ in row }
    }
    let got = all.take(10_000).counted(in: read).deliver(on: stuck).record()
    #expect(read.value <= 500 * shape.depth)
    stuck.run()
    #expect(got.values.count == 10_000)
  }

  @Test func aSourceThatWaitsInZipIsFreedWithItsPartner() {
    let alive = Occupancy()
    do {
      let taps = Subject<Void, Never>()
      Ints.from(1...).zip(with: taps)
        .subscribe { [held = alive.member()] _ in withExtendedLifetime(held) {} }
      withExtendedLifetime(taps) { #expect(alive.now == 1) }
    }
    #expect(alive.now == 0)
  }

  @Test func afterDropOldestTheNextQueueHoldsNoStaleValues() {
    let prices = Subject<Int, Never>()
    let got = time.slowed(prices.buffer(size: 1, whenFull: .dropOldest)).record()
    for price in 0..<1000 { prices.send(price) }
    time.run()
    #expect(got.values == [0, 1, 999])
  }

  @Test func aPrefetchHoldsWhileALaterQueueIsFullToo() {
    let (time, loaded) = (TestScheduler(), Shared(0))
    let pages = Signal<Int, Never>.just(0).expand { page in
      loaded.increment()
      return Signal.timer(.milliseconds(1), on: time).map(to: page + 1)
    }
    let rows = pages.prefetch(2).concatMap { _ in Signal<Int, Never>.from(0..<1000) }
    let got = rows.concatMap { Signal.just($0).delay(.seconds(1), on: time) }.record()
    time.advance(by: .seconds(100))
    #expect(got.values.count == 100 && loaded.value <= 6)
    got.dispose()
  }

  @Test func aLimitBeyondTheNextQueueTakesNoValueFromASwitch() {
    let (taps, stalled) = (Subject<Int, Never>(), TestScheduler())
    let got = taps.flatMapLatest { Ints.from([$0, $0]) }.rateLimit(9, per: .seconds(1), on: time)
      .deliver(on: stalled).record()
    for tap in 0..<3 { taps.send(tap) }
    for _ in 0..<10 { for scheduler in [stalled, time] { scheduler.run() } }
    #expect(got.values == [0, 0, 1, 1, 2, 2])
  }

  @Test(arguments: [10, 255], [false, true])
  func newWindowsDoNotKeepAPausedSourceGoing(size: Int, isDelayed: Bool) {
    let read = Shared(0)
    let rows = Ints.from(0..<200_000).doOnNext { _ in read.increment() }
    let source = isDelayed ? rows.delay(.seconds(1), on: time) : rows.merge(with: Ints.never)
    let got = source.windows(of: size).flatMap { $0 }.zip(with: Ints.never).record()
    time.run()
    #expect(read.value <= (isDelayed ? 65_536 : 0) + 1024)
    got.dispose()
  }
}
