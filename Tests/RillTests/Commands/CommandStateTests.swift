import Dispatch
import Rill
import RillTesting
import Testing

/// A command's state is part of the graph.
@Suite struct CommandStateTests {
  @Test func executeReadsAConditionThatHasYetToBeDelivered() {
    let query = MutableProperty("")
    let search = Command<String, String, Never>(
      enabledIf: query.derived { !$0.isEmpty }, signal: { .just($0) })
    let searched = search.outputs.record()
    query.changes.subscribe { search.execute($0) }
    for text in ["a", "ab", "", "x"] { query.value = text }
    #expect(searched.values == ["a", "ab", "x"])
  }

  @Test func executeReadsTheConditionInsideABatch() {
    let balance = MutableProperty(0)
    let pay = Command<Void, Int, Never>(
      enabledIf: balance.derived { $0 >= 10 },
      signal: {
        defer { balance.value -= 7 }
        return .just(balance.value)
      })
    let paid = pay.outputs.record()
    withBatchedUpdates {
      balance.value = 10
      for _ in 0..<2 { pay.execute() }
    }
    #expect(paid.values == [10] && balance.value == 3)
  }

  @MainActor @Test func theStateOfOneCommandDisablesAnotherAtOnce() {
    let save = Command<Void, Void, Never>(signal: { .never })
    let delete = Command<Void, Int, Never>(
      enabledIf: save.isExecuting.derived { !$0 }, signal: { .just(1) })
    whileMainIsHeld { save.execute() }
    #expect(!delete.isEnabled.value && delete.execute().record().error == .disabled)
    save.cancel()
  }

  @Test func aSignalThatHasYetToSendDisablesIt() {
    let (time, text) = (TestScheduler(), MutableProperty("a"))
    let submit = Command<Void, Int, Never>(
      enabledIf: text.debounce(.seconds(1), on: time).map { !$0.isEmpty }, signal: { .just(1) })
    #expect(submit.execute().record().error == .disabled)
    time.run()
    #expect(submit.execute().record().values == [1])
  }

  @Test func isEnabledIsNeverOutOfStepWithItsCondition() {
    let isValid = MutableProperty(false)
    let submit = Command<Void, Int, Never>(enabledIf: isValid, signal: { .just(1) })
    let seen = isValid.combined(with: submit.isEnabled) { [$0, $1] }.record()
    isValid.value = true
    #expect(seen.values == [[false, false], [true, true]])
  }

  @Test func aClosureThatExecutesItDoesNotFollowItsCondition() {
    let (isValid, runs) = (MutableProperty(true), Shared(0))
    let load = Command<Void, Int, Never>(enabledIf: isValid, signal: { .empty })
    let seen = Property.computed {
      load.execute()
      return runs.increment()
    }.record()
    isValid.value = false
    #expect(seen.values == [1])
  }

  @Test func aConditionDoesNotKeepTheSubscribersOfAFreedCommand() {
    let (isOnline, freed) = (MutableProperty(true), Shared(0))
    var send: Command<Void, Int, Never>? = Command(enabledIf: isOnline, signal: { .empty })
    let enabled = send?.isEnabled.record()
    send?.isEnabled.subscribe { [held = Sentinel { freed.increment() }] _ in _ = held }
    send = nil
    #expect(freed.value == 1 && enabled?.values == [true] && isOnline.value)
  }

  @Test(arguments: [false, true], [false, true])
  func anEndingIsOneEditWithTheChangeOfState(isAsync: Bool, fails: Bool) {
    let time = TestScheduler()
    let answer: @Sendable () throws -> Int = { if fails { throw TestError() } else { 1 } }
    let load: Command<Void, Int, any Error> =
      isAsync
      ? Command { () async throws in try answer() }
      : Command(signal: { Signal.timer(.seconds(1), on: time).tryMap(answer) })
    let result = Property(
      initial: "empty",
      then: Signal.merge(load.outputs.map(to: "full"), load.errors.map(to: "failed")))
    load.execute()
    let phases = load.isExecuting.combined(with: result) { $0 ? "loading" : $1 }.distinct().record()
    time.run()
    #expect(phases.values == ["loading", fails ? "failed" : "full"])
  }

  @Test func anErrorHandlerThatExecutesAgainMakesNoFlicker() {
    let (work, wasIdle) = (Producer<Int, TestError>(), Shared(false))
    let load = Command { work.signal }
    load.errors.subscribe { [unowned load] _ in
      wasIdle.value = !load.isExecuting.value && load.isEnabled.value
      load.execute()
    }
    let busy = load.isExecuting.record()
    load.execute()
    work.latest.fail(TestError())
    #expect(wasIdle.value && work.starts == 2 && busy.values == [false, true])
  }

  @Test func aRestartFromAHandlerEndsOnTheNewerOutput() {
    let network = Subject<Int, Never>()
    let load = Command<Int, Int, Never>(
      whileExecuting: .restart, signal: { $0 == 1 ? network.signal : .just(2) })
    let shown = load.outputs.record()
    load.execute(1).subscribe(onNext: { _ in load.execute(2) }, onError: { _ in })
    network.send(1)
    #expect(shown.values == [1, 2])
  }

  @Test(arguments: [false, true]) func aResultThatWasDroppedKeepsNoOutputs(isFollowed: Bool) {
    let (network, freed) = (Subject<Sentinel, Never>(), Shared(0))
    let download = Command<Void, Sentinel, Never>(signal: { network.signal })
    var result = Optional(download.execute())
    let count = isFollowed ? result?.map(to: 1).record() : nil
    network.send(Sentinel { freed.increment() })
    #expect(freed.value == 0)
    result = nil
    network.send(Sentinel { freed.increment() })
    #expect(freed.value == 2 && count?.values ?? [1, 1] == [1, 1])
  }

  @Test(arguments: [false, true], [false, true])
  func anExecutionDuringASlowEndingIsJudgedByWhatThatWrites(isSoldOut: Bool, isInBatch: Bool) {
    let (inStock, sale) = (MutableProperty(true), Producer<Int, Never>())
    let buy = Command<Void, Int, Never>(enabledIf: inStock) { sale.signal }
    let second = Shared<Signal<Int, CommandError<Never>>?>(nil)
    buy.execute().doOnCompleted {
      runElsewhere { second.value = isInBatch ? withBatchedUpdates(buy.execute) : buy.execute() }
      inStock.value = !isSoldOut
    }.subscribe(onNext: { _ in }, onError: { _ in })
    sale.latest.complete()
    #expect(sale.starts == (isSoldOut ? 1 : 2) && buy.isExecuting.value == !isSoldOut)
    #expect(second.value?.record().error == (isSoldOut ? .disabled : nil))
    buy.cancel()
  }

  @Test(arguments: [false, true])
  func executionsDuringASlowBatchKeepTheirOrderAndCanBeCancelled(cancels: Bool) {
    let first = Subject<Int, Never>()
    let save = Command<Int, Int, Never>(
      whileExecuting: .queue, signal: { $0 == 0 ? first.signal : .just($0) })
    let (saved, results) = (save.outputs.record(), Shared<[Signal<Int, CommandError<Never>>]>([]))
    save.execute(0)
    withBatchedUpdates {
      first.complete()
      runElsewhere { results.value = (1...3).map(save.execute) }
      if cancels { save.cancel() }
      save.execute(4)
    }
    #expect(saved.values == (cancels ? [4] : [1, 2, 3, 4]) && !save.isExecuting.value)
    #expect(results.value.map { $0.record().isCompleted } == [true, true, true])
  }

  @Test(arguments: [WhileExecuting.runConcurrently, .restart], [false, true])
  func noEndingOvertakesItsOutputBehindASlowHandler(policy: WhileExecuting, fails: Bool) {
    let answers = [Subject<Int, TestError>(), Subject<Int, TestError>()]
    let load = Command<Int, Int, TestError>(whileExecuting: policy, signal: { answers[$0].signal })
    let shown = MutableProperty<[Int]>([])
    load.errors.subscribe { _ in shown.value.append(-1) }
    load.outputs.subscribe { [unowned load] output in
      if output == 0 {
        runElsewhere {
          load.execute(1)
          answers[1].send(1)
          if fails { answers[1].fail(TestError()) } else { answers[1].complete() }
          answers[0].complete()
        }
      }
      shown.value.append(output)
    }
    load.execute(0)
    let whenIdle = load.isExecuting.filter { !$0 }.map { _ in shown.value }.record()
    answers[0].send(0)
    #expect(whenIdle.values == [fails ? [0, 1, -1] : [0, 1]])
  }

  @Test func whatAHandlerExecutesComesAfterTheOutputsThatWaitForIt() {
    let echo = Command<Int, Int, Never>(whileExecuting: .runConcurrently, signal: { .just($0) })
    echo.outputs.filter { $0 == 0 }.subscribe { [unowned echo] _ in
      runElsewhere { echo.execute(1) }
      echo.execute(2)
    }
    let heard = echo.outputs.record()
    echo.execute(0)
    #expect(heard.values == [0, 1, 2] && !echo.isExecuting.value)
  }

  @Test func runsSideBySideReturnOnceTheirOutputsHaveBeenHandled() async throws {
    let (handled, early) = (Shared(Set<Int>()), Shared(0))
    let (started, isHandling) = (MutableProperty(0), MutableProperty(false))
    let load = Command<Int, Int, Never>(whileExecuting: .runConcurrently) { (id) async in
      started.modify { $0 += 1 }
      let mayEnd = id == 0 ? started.map { $0 == 2 } : isHandling.signal
      _ = await mayEnd.filter { $0 }.firstValue()
      return id
    }
    load.outputs.subscribe { id in
      if id == 0 {
        runElsewhere { isHandling.value = true }
        // Longer than one thread waits for another's batch.
        work(forMilliseconds: 200)
      }
      handled.update { _ = $0.insert(id) }
    }
    try await Signal.from(0..<2).forEach(maxConcurrent: 2) { id in
      try await load.run(id)
      if !handled.value.contains(id) { early.increment() }
    }
    #expect(early.value == 0 && handled.value == [0, 1])
  }

  @Test func runReturnsToWhatTheEndingHasWritten() async throws {
    let shown = MutableProperty(0)
    let load = Command<Void, Int, Never> { () async in 1 }
    load.executions.flatMap { $0.doOnCompleted { work(forMilliseconds: 100) } }
      .subscribe { shown.value = $0 }
    #expect(try await load.run() == 1)
    #expect(!load.isExecuting.value && shown.value == 1)
  }

  @Test func theLastItemIsNotSoldTwiceToAnotherThread() async {
    let oversold = Shared(0)
    await onThreads { _ in
      for _ in 0..<(isFullSize ? 2000 : 200) {
        let (inStock, sale) = (MutableProperty(true), Producer<Int, Never>())
        let buy = Command<Void, Int, Never>(enabledIf: inStock) { sale.signal }
        buy.execute().doOnCompleted { inStock.value = false }.subscribe { _ in
        } onError: { _ in
        }
        DispatchQueue.concurrentPerform(iterations: 2) { index in
          if index == 0 { return sale.latest.complete() }
          for _ in 0..<200 where inStock.value { buy.execute() }
        }
        oversold.update { $0 += sale.starts - 1 }
        buy.cancel()
      }
    }
    #expect(oversold.value == 0)
  }

  @Test(arguments: [0, 1, 3]) func whoeverHearsThatTheWorkIsOverFindsItsWholeResult(count: Int) {
    let (work, found) = (
      Subject<String, Never>(), Shared<Recorder<String, CommandError<Never>>?>(nil)
    )
    let load = Command<Void, String, Never> { work.signal }
    let (result, outputs) = (load.execute(), (0..<count).map(String.init))
    let wasCompleted = Shared(false)
    let watching = load.isExecuting.filter { !$0 }.subscribe { _ in
      found.value = result.record()
      wasCompleted.value = found.value!.isCompleted
    }
    for output in outputs { work.send(output) }
    work.complete()
    watching.dispose()
    #expect(wasCompleted.value && found.value?.values == outputs)
  }

  @Test func anEndingInsideABatchIsHeardAfterIt() {
    let (work, seen) = (Subject<Int, Never>(), Shared<[Bool]>([]))
    let load = Command<Void, Int, Never> { work.signal }
    let (result, states) = (load.execute(), load.isExecuting.record())
    withBatchedUpdates {
      work.complete()
      seen.value = states.values
    }
    states.dispose()
    #expect(seen.value == [true] && states.values == [true, false] && result.record().isCompleted)
  }
}
