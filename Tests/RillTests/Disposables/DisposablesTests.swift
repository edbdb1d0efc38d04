import RillTesting
import Testing

@testable import Rill

/// A disposable of a type that Rill knows nothing of.
private final class Foreign: Disposable {
  let disposals = Shared(0)
  let questions: Shared<Int>

  init(questions: Shared<Int> = Shared(0)) { self.questions = questions }

  var isDisposed: Bool {
    questions.increment()
    return disposals.value > 0
  }

  func dispose() { disposals.increment() }
}

@Suite struct DisposablesTests {
  @Test func anActionRunsOnceAndIsFreed() async {
    let (runs, freed) = (Shared(0), Shared(0))
    let disposable = ActionDisposable { [sentinel = Sentinel { freed.increment() }] in
      withExtendedLifetime(sentinel) { _ = runs.increment() }
    }
    #expect(!disposable.isDisposed)
    await onThreads(4) { _ in disposable.dispose() }
    #expect(disposable.isDisposed && runs.value == 1 && freed.value == 1)
  }

  @Test func droppingDoesNotDispose() {
    let member = Foreign()
    _ = ActionDisposable { member.dispose() }
    _ = CompoundDisposable([member])
    _ = SerialDisposable(member)
    #expect(!member.isDisposed)
  }

  @Test func aGroupDisposesDepthFirstInOrderOfAddition() {
    let order = Shared<[Int]>([])
    let steps = (0..<40).map { step in ActionDisposable { order.append(step) } }
    let inner = CompoundDisposable(Array(steps[2..<30]))
    let outer = CompoundDisposable([steps[0], SerialDisposable(steps[1]), inner])
    for step in steps[30...] { outer.add(step) }
    outer.dispose()
    #expect(order.value == Array(0..<40))
    #expect(inner.isDisposed)
  }

  @Test func whatComesAfterDisposalIsDisposedAtOnce() {
    let (group, serial) = (CompoundDisposable(), SerialDisposable())
    let (during, after, replacement) = (Foreign(), Foreign(), Foreign())
    group.add(ActionDisposable { group.add(during) })
    group.add(serial)
    group.dispose()
    group.add(after)
    serial.inner = replacement
    #expect([during, after, replacement].map(\.disposals.value) == [1, 1, 1])
    #expect(serial.inner == nil)
  }

  @Test func aSerialDisposableDisposesWhatItReplaces() {
    let (first, second) = (Foreign(), Foreign())
    let serial = SerialDisposable(first)
    serial.inner = first
    #expect(!first.isDisposed)
    serial.inner = second
    #expect(first.isDisposed && !second.isDisposed && serial.inner === second)
    serial.inner = nil
    #expect(second.isDisposed && !serial.isDisposed)
  }

  @Test func removingSparesAMemberAndAddingTwiceCountsOnce() {
    let (spared, twice, back) = (ActionDisposable(), Foreign(), ActionDisposable())
    let group = CompoundDisposable([spared, twice, twice, back, back])
    group.remove(spared)
    group.remove(back)
    group.add(back)
    group.dispose()
    #expect(!spared.isDisposed && twice.disposals.value == 1 && back.isDisposed)
  }

  @Test(arguments: 0..<7) func aMemberThatEndsIsLetGoOfAtOnce(kind: Int) {
    let (lifetime, scheduler) = (Lifetime(), TestScheduler())
    weak var member: (any Disposable)?
    do {
      let makers: [() -> any Disposable] = [
        { Subscription() }, { scheduler.schedule {} }, { scheduler.schedule {} },
        { ActionDisposable() }, { CompoundDisposable() }, { SerialDisposable() },
        { scheduler.schedule(every: .seconds(1)) {} },
      ]
      let made = makers[kind]()
      made.dispose(with: lifetime)
      member = made
    }
    #expect(member != nil)
    switch kind {
    case 0: (member as? Subscription)?.end()
    case 1: scheduler.run()
    default: member?.dispose()
    }
    withExtendedLifetime(lifetime) { #expect(member == nil) }
  }

  @Test func aMemberThatHasEndedIsNotKept() {
    let group = CompoundDisposable()
    weak var member: (any Disposable)?
    do {
      let work = ImmediateScheduler.immediate.schedule {}
      group.add(work)
      member = work
    }
    withExtendedLifetime(group) { #expect(member == nil) }
  }

  @Test func endedMembersOfOtherTypesAreSweptInLinearTime() {
    let (group, questions) = (CompoundDisposable(), Shared(0))
    let live = (0..<2000).map { _ in Foreign(questions: questions) }
    weak var early: Foreign?
    for index in 0..<20_000 {
      let ended = Foreign(questions: questions)
      if index < live.count { group.add(live[index]) }
      if index == 10_000 { early = ended }
      group.add(ended)
      ended.dispose()
    }
    #expect(early == nil)
    #expect(questions.value < 5 * 22_000)
    group.dispose()
    #expect(live.allSatisfy { $0.disposals.value == 1 })
  }

  @Test func aMemberDoesNotKeepItsGroupAlive() {
    let member = ActionDisposable()
    weak var group: CompoundDisposable?
    do {
      let strong = CompoundDisposable([member])
      group = strong
    }
    #expect(group == nil && !member.isDisposed)
  }

  @Test(arguments: [true, false]) func aDeepNestNeedsNoStack(isDisposed: Bool) async {
    let core = Foreign()
    await onSmallStack {
      var nest: any Disposable = core
      for level in 0..<30_000 {
        nest =
          level < 10_000 || level % 2 == 0 ? SerialDisposable(nest) : CompoundDisposable([nest])
      }
      if isDisposed { nest.dispose() }
    }
    #expect(core.isDisposed == isDisposed)
  }

  @Test func additionsThatRaceWithDisposalAreEachDisposedOnce() async {
    let (group, serial, runs) = (CompoundDisposable(), SerialDisposable(), Shared(0))
    group.add(serial)
    await onThreads(4) { thread in
      for index in 0..<2000 {
        let member = ActionDisposable { runs.increment() }
        if index % 3 == 0 { serial.inner = member } else { group.add(member) }
        if index % 5 == 0 { member.dispose() }
        if thread == 0 && index == 1000 { group.dispose() }
      }
    }
    #expect(runs.value == 8000)
  }

  @Test func aLifetimeTellsItsListenersAndDisposesInOrder() {
    let log = Shared<[String]>([])
    var lifetime: Lifetime? = Lifetime()
    let end = lifetime!.lifespan
    _ = end.listenForEnd { log.append("heard") }
    end.listenForEnd { log.append("stopped listening") }.dispose()
    for name in ["a", "b"] { ActionDisposable { log.append(name) }.dispose(with: lifetime!) }
    #expect(log.value == [])
    lifetime = nil
    _ = end.listenForEnd { log.append("late") }
    #expect(log.value == ["heard", "a", "b", "late"])
  }
}
