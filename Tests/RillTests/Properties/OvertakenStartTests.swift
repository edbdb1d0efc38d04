import Rill
import RillTesting
import Testing

/// Another thread edits while a new subscriber's first value is being computed, and afterwards.
@Suite struct OvertakenStartTests {
  enum Surroundings: CaseIterable {
    case nothing, batch, batchThatHasWritten, closure
  }

  enum Shape: CaseIterable {
    case derived, computed, computedOfComputed
  }

  @Test(arguments: Surroundings.allCases, Shape.allCases)
  func itHearsEveryEdit(_ surroundings: Surroundings, _ shape: Shape) {
    #expect(heard(in: surroundings, shape) { _, subscribe in subscribe() } == [0, 1, 2, 3, 4])
  }

  @Test(arguments: Surroundings.allCases, Shape.allCases)
  func itHearsEveryEditThatHasToWait(_ surroundings: Surroundings, _ shape: Shape) {
    let values = heard(in: surroundings, shape) { count, subscribe in
      let busy = count.derived { $0 }.changes.take(1).subscribe { _ in subscribe() }
      count.value = 0
      busy.dispose()
    }
    #expect(values == [0, 1, 2, 3, 4])
  }

  @Test func oneThatStartsFromABatchsWritesHearsTheEditsBesideItAtItsEnd() {
    let (mine, theirs) = (MutableProperty(0), MutableProperty(0))
    let sum = mine.combined(with: theirs, +)
    let seen = withBatchedUpdates {
      mine.value = 1
      defer { runElsewhere { for value in [10, 20] { theirs.value = value } } }
      return sum.record()
    }
    theirs.value = 30
    #expect(seen.values == [1, 21, 31])
  }

  @Test func oneThatStartsFromABatchsWritesNeverSeesThemUndone() {
    let (mine, theirs, runs) = (MutableProperty(0), MutableProperty(0), Shared(0))
    let both = mine.combined(with: theirs) { one, other in
      if runs.increment() == 1 { runElsewhere { for value in 1...2 { theirs.value = value } } }
      return [one, other]
    }
    let seen = withBatchedUpdates {
      mine.value = 1
      return both.record()
    }
    seen.dispose()
    #expect(seen.values == [[1, 0], [1, 2]])
  }

  private func heard(
    in surroundings: Surroundings, _ shape: Shape,
    by start: (MutableProperty<Int>, _ subscribe: @escaping @Sendable () -> Void) -> Void
  ) -> [Int] {
    let (count, runs, seen) = (MutableProperty(0), Shared(0), Shared<[Int]>([]))
    let overtaken: @Sendable (Int) -> Int = { value in
      if runs.increment() == 1 { runElsewhere { for value in 1...2 { count.value = value } } }
      return value
    }
    let inner = Property.computed { overtaken(count.value) }
    let property: Property<Int> =
      switch shape {
      case .derived: count.derived(overtaken)
      case .computed: inner
      case .computedOfComputed: .computed { inner.value }
      }
    let lifetime = Lifetime()
    let subscribe: @Sendable () -> Void = {
      property.subscribe { seen.append($0) }.dispose(with: lifetime)
      runElsewhere { for value in 3...4 { count.value = value } }
    }
    start(count) {
      switch surroundings {
      case .nothing: subscribe()
      case .batch: withBatchedUpdates(subscribe)
      case .batchThatHasWritten:
        withBatchedUpdates {
          MutableProperty(0).value = 1
          subscribe()
        }
      case .closure: Property.computed(subscribe).value
      }
    }
    return withExtendedLifetime(lifetime) { seen.value }
  }
}
