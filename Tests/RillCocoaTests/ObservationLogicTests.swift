import Dispatch
import Rill
import RillTesting
import Testing

@testable import RillCocoa

@Suite struct ObservationLogicTests {
  private final class Model: LifetimeOwner {
    let lifetime = Lifetime()
    let observers = MutableProperty(0)

    /// Sends, on subscription, whether that is on `queue`.
    func isStarted(
      on queue: DispatchQueue, isolation: isolated (any Actor)? = #isolation
    ) -> Signal<Bool, Never> {
      let key = DispatchSpecificKey<Bool>()
      queue.setSpecific(key: key, value: true)
      return observation(isolation: isolation) { model, subscriber in
        model.observers.value += 1
        subscriber.send(DispatchQueue.getSpecific(key: key) != nil)
        return { [observers = model.observers] in observers.value -= 1 }
      }
    }
  }

  @Test func offTheMainActorItStartsWhereItIsSubscribedTo() {
    let (model, queue) = (Model(), DispatchQueue(label: "subscriber"))
    let signal = model.isStarted(on: queue)
    let recorder = queue.sync { signal.record() }
    #expect(recorder.values == [true] && model.observers.value == 1)
    recorder.dispose()
    #expect(model.observers.value == 0)
  }

  @MainActor @Test func madeOnTheMainActorItStartsThere() async {
    let model = Model()
    let recorder = model.isStarted(on: .main).subscribe(on: .serial()).record()
    #expect(await recorder.nextEvent() == .next(true))
    recorder.dispose()
    #expect(model.observers.value == 0)
  }

  @Test func itCleansUpAndCompletesWhenTheObjectIsFreed() {
    var model: Model? = Model()
    let (signal, observers) = (model!.isStarted(on: .main), model!.observers)
    let early = signal.record()
    model = nil
    #expect(early.isCompleted && observers.value == 0)
    #expect(signal.record().events == [.completed])
  }
}
