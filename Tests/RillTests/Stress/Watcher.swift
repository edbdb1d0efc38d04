import Foundation
import Rill
import Synchronization

extension Stress {
  /// One subscriber, which checks every event that it gets.
  ///
  /// Safe only if handlers never overlap: `seen` has no lock, so that ThreadSanitizer checks that.
  final class Watcher: @unchecked Sendable {
    private struct Disposal {
      var threads: [pthread_t] = []
      /// The one delivery that may be under way on another thread.
      var eventsAllowed = 1
    }

    /// Each call cancels. Of two calls on an `ActionDisposable`, one may return before the action runs.
    private final class Cancellation: Disposable {
      let task: Task<Void, Never>

      init(task: Task<Void, Never>) { self.task = task }

      var isDisposed: Bool { task.isCancelled }

      func dispose() { task.cancel() }
    }

    private actor Home {}

    let route: Route
    private let meddler: Meddler
    private let home = Home()
    private let isInside = Atomic(false)
    private let hasEnded = Atomic(false)
    private let isDisposed = Atomic(false)
    private let disposal = Locked(Disposal())
    private let subscription = Shared<(any Disposable)?>(nil)
    /// For each lane, the first value that was sent after `subscribe` had returned.
    private let firstOwed = Shared<[Int]?>(nil)
    private let style: Int
    private let leavesAfter: Int?
    private var seen: [ObjectIdentifier: ClosedRange<Int>] = [:]
    let events = Tally()

    var isOver: Bool { hasEnded.load(ordering: .relaxed) || isDisposed.load(ordering: .relaxed) }

    init(_ route: Route, meddler: Meddler, random: inout SeededGenerator) {
      (self.route, self.meddler) = (route, meddler)
      style = random.roll(8)
      leavesAfter = random.roll(6) == 0 ? random.roll(100) : nil
    }

    /// `witness` is held by the handlers alone.
    func start(witness: Parcel) {
      let handle: @Sendable (Event<Parcel, TestError>) -> Void = { event in
        withExtendedLifetime(witness) { self.receive(event) }
      }
      subscription.value = subscribe(handle)
      if !isLoop { noteWhatIsOwed() }
    }

    func dispose(fromOwnHandler: Bool = false) {
      guard let subscription = subscription.value else { return }
      subscription.dispose()
      disposal.withLock { disposal in
        // A cancelled loop may already have its value, and go on with it on any thread.
        if !isLoop { disposal.threads.append(pthread_self()) }
        if fromOwnHandler { disposal.eventsAllowed = 0 }
      }
      isDisposed.store(true, ordering: .relaxed)
    }

    private var isLoop: Bool { style == 0 }

    private func noteWhatIsOwed() { firstOwed.value = route.lanes.map(\.begun) }

    private func subscribe(_ handle: @escaping @Sendable (Event<Parcel, TestError>) -> Void)
      -> any Disposable
    {
      switch style {
      case 0:
        return loop(handle)
      case 1:
        return route.flow.subscribeToEvents { @MainActor event in
          MainActor.preconditionIsolated()
          handle(event)
        }
      case 2:
        return route.flow.subscribe(with: home) { home, parcel in
          home.preconditionIsolated()
          handle(.next(parcel))
        } onError: { _, error in
          handle(.error(error))
        } onCompleted: { _ in
          handle(.completed)
        }
      case 3:
        return route.flow.subscribe {
          handle(.next($0))
        } onError: { @MainActor error in
          handle(.error(error))
        } onCompleted: {
          handle(.completed)
        }
      default:
        return route.flow.subscribeToEvents(handle)
      }
    }

    private func loop(_ handle: @escaping @Sendable (Event<Parcel, TestError>) -> Void)
      -> any Disposable
    {
      let task = Task.detached { [self] in
        var iterator = route.flow.values.makeAsyncIterator()
        noteWhatIsOwed()
        do throws(TestError) {
          while let parcel = try await iterator.next(isolation: nil) { handle(.next(parcel)) }
          if !Task.isCancelled { handle(.completed) }
        } catch {
          handle(.error(error))
        }
      }
      return Cancellation(task: task)
    }

    private func receive(_ event: Event<Parcel, TestError>) {
      require(!isInside.exchange(true, ordering: .relaxed), "handlers overlapped")
      require(!hasEnded.load(ordering: .relaxed), "an event came after the ending")
      if isDisposed.load(ordering: .relaxed) { checkLateEvent() }
      events.add(1)
      switch event {
      case .next(let parcel): take(parcel)
      case .error: require(route.promise < .tail, "it failed")
      case .completed: checkNothingIsLost()
      }
      if case .next = event {} else { hasEnded.store(true, ordering: .relaxed) }
      if events.value % 23 == 1 { meddler.meddle() }
      // Lets other threads in while this one is inside every gate of the route.
      if events.value % 97 == 2 { sched_yield() }
      if events.value == leavesAfter { dispose(fromOwnHandler: true) }
      isInside.store(false, ordering: .relaxed)
    }

    private func checkLateEvent() {
      let isAllowed = disposal.withLock { disposal in
        disposal.eventsAllowed -= 1
        return disposal.eventsAllowed >= 0 && !disposal.threads.contains(pthread_self())
      }
      require(isAllowed, "a handler started after disposal")
    }

    private func take(_ parcel: Parcel) {
      guard route.promise >= .ordered, let lane = parcel.lane.map(ObjectIdentifier.init) else {
        return
      }
      if let last = seen[lane]?.upperBound {
        let isInOrder = route.promise >= .gapless ? parcel.number == last + 1 : parcel.number > last
        require(isInOrder, "\(parcel.number) came after \(last)")
      }
      seen[lane] = (seen[lane]?.lowerBound ?? parcel.number)...parcel.number
    }

    private func checkNothingIsLost() {
      guard route.promise >= .tail else { return }
      for (index, lane) in route.lanes.enumerated() {
        let got = seen[ObjectIdentifier(lane)].map(Range.init) ?? lane.begun..<lane.begun
        let first = lane.isCold ? 0 : firstOwed.value?[index] ?? lane.begun
        let owed = (route.promise == .whole ? first : got.lowerBound)..<lane.begun
        require(got.clamped(to: owed) == owed || owed.isEmpty, "it got \(got) of \(owed)")
      }
    }

    private func require(_ holds: Bool, _ complaint: @autoclosure () -> String) {
      Stress.require(holds, "\(route.recipe), in style \(style): \(complaint())")
    }
  }
}
