import Rill
import RillTesting
import Testing

/// How `flatMapGroups` pauses its source.
@Suite struct GroupPausingTests {
  private typealias Ints = Signal<Int, Never>

  private let time = TestScheduler()
  private let stuck = TestScheduler()
  private let read = Shared(0)

  private var source: Ints { Ints.from(0..<5000).counted(in: read) }

  @Test func aRareKeyDoesNotTurnPausingOff() {
    let got = source.flatMapGroups(by: { $0 == 0 }) { $1.deliver(on: time) }.record()
    #expect(read.value == 257)
    time.run()
    #expect(got.values == Array(0..<5000) && got.isCompleted)
  }

  @Test func aPipelineThatHasNotSubscribedYetPausesTheSource() {
    let got = source.flatMapGroups(by: { $0 % 2 }) { $0 == 0 ? $1.subscribe(on: time) : $1 }
      .record()
    #expect(read.value == 511)
    time.run()
    #expect(got.values.sorted() == Array(0..<5000) && got.isCompleted)
  }

  @Test func aSlowConsumerPausesTheSourceWhateverTheKeys() {
    let got = source.flatMapGroups(by: { $0 }) { $1.take(1) }.deliver(on: time).record()
    #expect(read.value == 256)
    time.run()
    #expect(got.values == Array(0..<5000) && got.isCompleted)
  }

  /// Each burst cannot be paused, and fills a stuck key and then a slow one, or the other way round.
  @Test(arguments: [0, 1]) func aKeyThatHasRoomAgainDoesNotSpeakForOneThatIsFull(stuckKey: Int) {
    let bursts =
      source.take(50).transform(state: ()) { _, _, output in
        for index in 0..<600 { output.send(index / 300) }
      } as Ints
    let got = bursts.flatMapGroups(by: { $0 }) { $1.deliver(on: $0 == stuckKey ? stuck : time) }
      .record()
    time.run()
    #expect(read.value <= 2)
    for _ in 0..<100 {
      stuck.run()
      time.run()
    }
    #expect(got.values.count == 30_000 && got.isCompleted)
  }

  @Test(arguments: ["a hop", "a late subscriber", "a task"])
  func expiryDoesNotLetTheSourcePastAFullPipeline(kind: String) {
    let (gate, time) = (Subject<Void, Never>(), time)
    let opened = gate.replayLast()
    let got = source.flatMapGroups(by: { _ in 0 }, expiringAfter: .seconds(1), on: time) {
      (_, values) -> Ints in
      switch kind {
      case "a hop": values.deliver(on: stuck)
      case "a late subscriber": values.subscribe(on: stuck)
      default: values.mapAsync { await opened.map(to: $0).firstValue() ?? -1 }
      }
    }.record()
    time.advance(by: .seconds(100))
    #expect(read.value <= 257)
    gate.send()
    time.run()
    stuck.run()
    #expect(got.values.sorted() == Array(0..<5000) && got.isCompleted)
    gate.complete()
  }

  @Test func aFullPipelineThatCompletesLetsTheSourceGoOn() {
    let stop = Subject<Void, Never>()
    let got = source.flatMapGroups(by: { $0 < 256 }) { isEarly, values in
      isEarly ? values.deliver(on: stuck).take(until: stop) : values
    }.record()
    #expect(read.value == 256)
    stop.send()
    #expect(got.values == Array(256..<5000) && got.isCompleted)
  }

  @Test func aBranchThatWaitsForAnotherDoesNotStopTheSource() {
    let got = source.flatMapGroups(by: { $0 % 2 }) { _, values in
      values.zip(with: values.skip(1000)).map { $1 - $0 }
    }.record()
    #expect(got.values == Array(repeating: 2000, count: 3000) && got.isCompleted)
  }

  @Test func aSlowBranchPausesTheSourceBesideAFastOne() {
    let got = source.flatMapGroups(by: { _ in 0 }) { $1.merge(with: $1.deliver(on: time)) }.record()
    #expect(read.value == 256)
    time.run()
    #expect(got.values.count == 10_000 && got.isCompleted)
  }

  @Test func aBufferInAPipelineKeepsItFromHoldingUpTheOthers() {
    let got = source.flatMapGroups(by: { $0 % 2 }) { key, values in
      key == 0 ? values.buffer(size: 1, whenFull: .dropOldest).deliver(on: stuck) : values
    }.record()
    #expect(read.value == 5000 && got.values.count == 2500)
    got.dispose()
  }

  @Test func groupsInGroupsPauseTheSource() {
    let got = source.flatMapGroups(by: { $0 % 2 }) { _, values in
      values.flatMapGroups(by: { $0 < 2 }) { $1.deliver(on: time) }
    }.record()
    #expect(read.value == 513)
    time.run()
    #expect(got.values.sorted() == Array(0..<5000) && got.isCompleted)
  }
}
