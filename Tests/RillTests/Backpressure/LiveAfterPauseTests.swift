import Rill
import RillTesting
import Testing

private typealias Ints = Signal<Int, Never>

/// Synchronous ways to send the numbers from 1 to a count.
private let histories: [String: @Sendable (Int) -> Ints] = [
  "a range": { .from(1...$0) },
  "a stride": { .from(stride(from: 1, through: $0, by: 1)) },
  "a lazy sequence": { .from((0..<$0).lazy.map { $0 + 1 }) },
  "a part of an endless one": { Ints.from(1...).take($0) },
  "a map": { Ints.from(0..<$0).map { $0 + 1 } },
  "a deferred one": { count in .deferred { .from(1...count) } },
  "two parts": { Ints.just(1).concat(.from(2...$0)) },
  "inner signals": { Ints.from(1...$0).concatMap { Ints.from([$0]) } },
  "a fallback": { Ints.empty.ifEmpty(switchTo: .from(1...$0)) },
]

/// A signal that sends whether or not anybody listens, and how to make it do so.
private typealias Live = (signal: Ints, send: @Sendable (Int) -> Void)

private let lives: [String: @Sendable () -> Live] = [
  "subject": {
    let subject = Subject<Int, Never>()
    return (subject.signal, subject.send)
  },
  "subject, mapped": {
    let subject = Subject<Int, Never>()
    return (subject.map { $0 }.filter { $0 < 0 }, subject.send)
  },
  "property": {
    let property = MutableProperty(0)
    return (property.skip(1), { property.value = $0 })
  },
  "share": {
    let subject = Subject<Int, Never>()
    return (subject.share(), subject.send)
  },
]

/// A pause makes nobody miss what is live.
@Suite struct LiveAfterPauseTests {
  private let time = TestScheduler()

  @Test(arguments: histories.keys.sorted(), [3, 256, 257, 600])
  func aSubjectFollowsAHistoryOfAnySize(history: String, count: Int) {
    let live = Subject<Int, Never>()
    let got = histories[history]!(count).concat(live).deliver(on: time).record()
    live.send(-1)
    time.run()
    live.send(-2)
    time.run()
    #expect(got.values == Array(1...count) + [-1, -2])
  }

  @Test(arguments: [3, 2000]) func eachLivePartThatEndsInThePauseHandsOverToTheNext(count: Int) {
    let (hello, ready, live) = (Subject<Int, Never>(), Subject<Int, Never>(), Subject<Int, Never>())
    let got = Ints.from(1...count).concat(hello.take(1)).concat(ready).concat(live)
      .deliver(on: time).record()
    for early in [ready, live] { early.send(0) }
    hello.send(-1)
    live.send(0)
    ready.send(-2)
    ready.complete()
    live.send(-3)
    time.run()
    #expect(got.values == Array(1...count) + [-1, -2, -3])
  }

  @Test(arguments: lives.keys.sorted()) func soDoesAnythingLive(kind: String) {
    let live = lives[kind]!()
    let got = Ints.from(1...600).concat(live.signal).deliver(on: time).record()
    for value in [-1, -2] { live.send(value) }
    time.run()
    #expect(got.values == Array(1...600) + [-1, -2])
  }

  @Test(arguments: histories.keys.sorted(), [3, 300])
  func soItDoesWhenOthersHaveFilledTheQueue(history: String, count: Int) {
    let (live, filler, start) = (
      Subject<Int, Never>(), Subject<Int, Never>(), Subject<Int, Never>()
    )
    let feeds = start.flatMap { histories[history]!($0).concat(live) }
    let got = filler.merge(with: feeds).deliver(on: time).record()
    for _ in 0..<300 { filler.send(0) }
    start.send(count)
    live.send(-1)
    time.run()
    #expect(got.values.filter { $0 != 0 } == Array(1...count) + [-1])
  }

  /// Each value takes longer than the turn that a loop gives its source.
  @Test func soItDoesWhenAShortHistoryIsSlowInALoop() async {
    let live = Subject<Int, Never>()
    let history = Ints.from([1, 2, 3].lazy.map { $0 }).doOnNext { _ in work(forMilliseconds: 20) }
    var iterator = history.concat(live).values.makeAsyncIterator()
    live.send(-1)
    live.complete()
    var got: [Int] = []
    while let value = await iterator.next() { got.append(value) }
    #expect(got == [1, 2, 3, -1])
  }

  @Test func aColdPartThatFollowsIsNotStartedEarly() {
    let next = Producer<Int, Never>()
    let got = Ints.from(1...600).concat(next.signal).deliver(on: time).record()
    #expect(next.starts == 0)
    time.run()
    #expect(next.starts == 1)
    got.dispose()
  }

  @Test func aLivePartThatWaitsIsReleasedAtDisposal() {
    let source = Producer<Int, Never>()
    let got = Ints.from(1...600).concat(source.share()).deliver(on: time).record()
    #expect(source.live.value == 1)
    got.dispose()
    #expect(source.live.value == 0)
  }

  @Test func everyRoomIsJoinedThoughTheGreetingsFillTheQueue() {
    let rooms = (0..<400).map { _ in Subject<String, Never>() }
    let shown = time.slowed(Signal.from(rooms).flatMap { $0.startWith("joined") }).record()
    for room in rooms { room.send("hello") }
    time.run()
    #expect(shown.values.count { $0 == "hello" } == 400)
  }
}
