import Rill
import RillTesting
import Testing

@Suite struct TestSchedulerTests {
  let scheduler = TestScheduler()
  let times = Shared<[Duration]>([])

  @Sendable private func noteTime() { times.append(scheduler.now) }

  @Test func eachActionRunsAtItsOwnTime() {
    for delay in [3, -1, 2, 5] { scheduler.schedule(after: .seconds(delay), noteTime) }
    scheduler.schedule(after: .seconds(2)) { scheduler.schedule(after: .seconds(1), noteTime) }
    #expect(times.value == [])
    scheduler.advance(by: .seconds(4))
    #expect(times.value == [0, 2, 3, 3].map { .seconds($0) } && scheduler.now == .seconds(4))
    scheduler.run()
    #expect(times.value.last == .seconds(5) && scheduler.now == .seconds(5))
  }

  @Test(arguments: 0..<10 as Range<UInt64>) func agreesWithASortedList(seed: UInt64) {
    var random = SeededGenerator(seed: seed)
    let order = Shared<[Int]>([])
    var model: [(delay: Int, id: Int, work: any Disposable)] = []
    for id in 0..<(seed == 0 ? 3000 : 200) {
      let delay = Int.random(in: 0..<20, using: &random)
      model.append((delay, id, scheduler.schedule(after: .seconds(delay)) { order.append(id) }))
      if Int.random(in: 0..<3, using: &random) == 0 {
        model.remove(at: .random(in: model.indices, using: &random)).work.dispose()
      }
    }
    scheduler.run()
    #expect(order.value == model.sorted { ($0.delay, $0.id) < ($1.delay, $1.id) }.map(\.id))
    #expect(model.allSatisfy { $0.work.isDisposed })
  }

  @Test func extremeIntervalsDoNotOverflow() {
    let greatest = Duration(attoseconds: .max)
    scheduler.schedule(after: greatest, noteTime)
    scheduler.schedule(after: .seconds(1), every: greatest, noteTime)
    scheduler.advance(by: Duration(attoseconds: .min))
    #expect(scheduler.now == .zero)
    scheduler.run()
    #expect(scheduler.now == .seconds(1))
    for _ in 0..<50 { scheduler.advance(by: greatest) }
    #expect(times.value == [.seconds(1)])
  }

  @Test func slowRepeatingWorkDoesNotDrift() {
    let timer = scheduler.schedule(after: .seconds(1), every: .seconds(10)) {
      noteTime()
      scheduler.advance(by: .seconds(times.value.count == 3 ? 35 : 3))
    }
    scheduler.advance(by: .seconds(75))
    timer.dispose()
    scheduler.run()
    // The runs due at 31, 41 and 51 become one.
    #expect(times.value == [1, 11, 21, 56, 61, 71].map { .seconds($0) })
  }

  @Test func droppingTheSchedulerFreesItsWork() {
    let freed = Shared(0)
    TestScheduler().schedule { [sentinel = Sentinel { freed.increment() }] in _ = sentinel }
    #expect(freed.value == 1)
  }
}
