// Code that must not compile. `.ci/samples` checks that each marked line gets its message.
import Dispatch
import Rill

@MainActor final class Model {
  var count = 0

  func touchActorStateInAnOperator(_ numbers: Signal<Int, Never>) {
    _ = numbers.map { $0 + self.count }  // error: main actor-isolated property 'count'
  }
}

func raceOnALocal(_ numbers: Signal<Int, Never>) {
  var total = 0
  numbers.subscribe { total += $0 }  // error: captured var 'total'
}

func ignoreAFailure(_ failable: Signal<Int, any Error>) {
  failable.subscribe { print($0) }  // error: this signal can fail: add onError:
}

func blockInAsyncCode(_ numbers: Signal<Int, Never>) async {
  _ = numbers.blockingValues()  // error: unavailable from asynchronous contexts
}

func useForeignNames(_ numbers: Signal<Int, Never>) {
  _ = numbers.flattenMap { Signal.just($0) }  // error: renamed to 'flatMap'
  numbers.sink { print($0) }  // error: renamed to 'subscribe(onNext:)'
  _ = numbers.observeOn(.main)  // error: renamed to 'deliver(on:)'
  _ = numbers.receive(on: .main)  // error: renamed to 'deliver(on:)'
  _ = numbers.receive(on: DispatchQueue.main)  // error: use deliver(on: .main)
  _ = numbers.removeDuplicates()  // error: renamed to 'distinctUntilChanged()'
  _ = numbers.throttle(.seconds(1), on: .main)  // error: use debounce to wait for quiet
}
