import Observation
import Rill
import RillTesting
import Testing

@MainActor @Observable private final class Form {
  var a = 0
  var b = 0
  var showsB = false
}

@MainActor @Suite struct ObservingTests {
  private let form = Form()

  @Test func sendsAtOnceThenOneValueAfterTheChangesOfATurn() async {
    let seen = Signal.observing { form.a + form.b }.record()
    defer { seen.dispose() }
    (form.a, form.b, form.a) = (1, 10, 2)
    #expect(seen.values == [0])
    await nextMainTurn()
    await nextMainTurn()
    #expect(seen.values == [0, 12])
  }

  @Test func followsOnlyWhatItReadLast() async {
    let seen = Signal.observing { form.showsB ? form.b : form.a }.record()
    defer { seen.dispose() }
    for change in [{ form.b = 1 }, { form.showsB = true }, { form.a = 2 }, { form.b = 3 }] {
      change()
      await nextMainTurn()
    }
    #expect(seen.values == [0, 1, 3])
  }

  @Test func seesAChangeThatItsOwnHandlerMakes() async {
    let seen = Signal.observing { form.a }.doOnMain { if $0 < 3 { form.a += 1 } }.record()
    defer { seen.dispose() }
    #expect(await seen.waitForValues(4) == [0, 1, 2, 3])
  }

  @Test func seesAWriteFromAnotherThreadDuringTheRead() async {
    let property = MutableProperty(0)
    let seen = Signal.observing {
      let value = property.value
      if value == 0 { whileMainIsHeld { property.value = 1 } }
      return value
    }.record()
    defer { seen.dispose() }
    #expect(await seen.waitForValues(2) == [0, 1])
  }

  @Test func neverMissesTheLastOfAFloodOfWrites() async {
    let property = MutableProperty(0)
    let last = Signal.observing { property.value }.filter { $0 == 20_000 }.record()
    defer { last.dispose() }
    await onThreads(2) { _ in for _ in 0..<10_000 { property.modify { $0 += 1 } } }
    #expect(await last.nextEvent() == .next(20_000))
  }

  @Test func aSubscriptionFromAnotherThreadReadsOnTheMainActor() async {
    let signal = Signal.observing {
      MainActor.assertIsolated()
      return form.a
    }
    let seen = await onSmallStack { signal.record() }
    defer { seen?.dispose() }
    #expect(await seen?.nextEvent() == .next(0))
  }

  @Test(arguments: [true, false])
  func disposalFreesTheClosureAndStopsAReadThatIsDue(isDue: Bool) async {
    let freed = Shared(0)
    let seen = Signal.observing { [form, sentinel = Sentinel { freed.increment() }] in
      withExtendedLifetime(sentinel) { form.a }
    }.record()
    if isDue { form.a = 1 }
    #expect(freed.value == 0)
    seen.dispose()
    #expect(freed.value == 1)
    await nextMainTurn()
    #expect(seen.values == [0])
  }

  @Test func aSubscriptionIsFreedWithWhatItWatches() async {
    var form: Form? = Form()
    let freed = Shared(0)
    Signal.observing { [weak form] in form?.a }
      .subscribe { [sentinel = Sentinel { freed.increment() }] _ in _ = sentinel }
    #expect(freed.value == 0)
    form = nil
    await nextMainTurn()
    #expect(freed.value == 1)
  }
}
