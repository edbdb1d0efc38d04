import Rill
import Synchronization

// The atomics of the stress test are relaxed wherever they can be. Stronger ones would order the
// threads, and hide from ThreadSanitizer an order that the library fails to give.
extension Stress {
  /// One sender's numbered values, which are sent one after another.
  final class Lane: Sendable {
    /// A cold lane is sent in full to each subscriber.
    let isCold: Bool
    private let count: Atomic<Int>
    private let isBusy = Atomic(false)

    init(coldCount: Int? = nil) {
      isCold = coldCount != nil
      count = Atomic(coldCount ?? 0)
    }

    /// How many sends have begun.
    var begun: Int { count.load(ordering: .sequentiallyConsistent) }

    /// Calls `send` with the next number, unless a send is under way.
    func next(_ send: (Int) -> Void) {
      guard !isBusy.exchange(true, ordering: .acquiring) else { return }
      send(count.add(1, ordering: .sequentiallyConsistent).oldValue)
      isBusy.store(false, ordering: .releasing)
    }
  }

  /// A count of things that all have to be gone in the end.
  final class Tally: Sendable {
    private let count = Atomic(0)

    var value: Int { count.load(ordering: .relaxed) }

    func add(_ change: Int) { count.add(change, ordering: .relaxed) }
  }

  /// The value that flows through the graph. Some call back into the graph when they are freed.
  final class Parcel: Hashable, Sendable {
    /// Nil for a filler, which no promise is about.
    let lane: Lane?
    let number: Int
    private let tally: Tally
    private let meddler: Meddler?

    init(_ number: Int, in lane: Lane?, countedBy tally: Tally, meddler: Meddler?) {
      (self.lane, self.number, self.tally, self.meddler) = (lane, number, tally, meddler)
      tally.add(1)
    }

    deinit {
      meddler?.meddle()
      tally.add(-1)
    }

    static func == (one: Parcel, other: Parcel) -> Bool {
      one.lane === other.lane && one.number == other.number
    }

    func hash(into hasher: inout Hasher) { hasher.combine(number) }
  }

  /// Makes the re-entrant calls: from handlers, operator closures, clean-ups and `deinit`s.
  final class Meddler: Sendable {
    typealias Action = @Sendable (inout SeededGenerator) -> Void

    private struct State {
      var action: Action?
      var random: SeededGenerator
      var callsLeft: Int
      var active = 0
    }

    private let state: Locked<State>

    init(seed: UInt64, calls: Int) {
      state = Locked(State(random: SeededGenerator(seed: seed), callsLeft: calls))
    }

    var isIdle: Bool { state.withLock { $0.active == 0 } }

    /// Nil stops the meddling.
    func setAction(_ action: Action?) { _ = state.withLock { exchange(&$0.action, with: action) } }

    func meddle() {
      let turn = state.withLock { state -> (Action, UInt64)? in
        // Meddling begets meddling, so its depth and its amount have limits.
        guard let action = state.action, state.callsLeft > 0, state.active < 4 else { return nil }
        state.callsLeft -= 1
        state.active += 1
        return (action, state.random.next())
      }
      guard let (action, seed) = turn else { return }
      var random = SeededGenerator(seed: seed)
      action(&random)
      state.withLock { $0.active -= 1 }
    }
  }

  /// What the closures of a graph share. It does not hold the graph.
  struct Ledger: Sendable {
    let parcels = Tally()
    let handlers = Tally()
    let resources = Tally()
    let meddler: Meddler
    /// One value in so many meddles when it is freed.
    let meddlingPeriod: Int

    func parcel(_ number: Int, in lane: Lane) -> Parcel {
      let meddles = (number + 1).isMultiple(of: meddlingPeriod)
      return Parcel(number, in: lane, countedBy: parcels, meddler: meddles ? meddler : nil)
    }

    func filler(_ number: Int = 0) -> Parcel {
      Parcel(number, in: nil, countedBy: parcels, meddler: number == 0 ? nil : meddler)
    }
  }
}
