import Foundation
import Rill
import Testing

extension Stress {
  /// What a round is made of.
  enum Script {
    /// A random graph on all kinds of scheduler, which several threads drive.
    case random
    /// A given graph in virtual time, which one thread drives. Every value, as it is freed, makes
    /// every kind of call, and so meets any lock that is held at that moment.
    case meddling(@MainActor (Builder) -> Void)
  }

  /// As the handlers of a command's ending are.
  static var isInBatch: Bool {
    let (probe, isHeard) = (MutableProperty(false), Shared(false))
    let subscription = probe.subscribe { isHeard.value = $0 }
    defer { subscription.dispose() }
    probe.value = true
    return !isHeard.value
  }

  /// One graph, from its making until all of it has been freed.
  final class Round: Sendable {
    static let threads = 4
    private static let actionsPerThread = 120

    private let graph: Graph
    private let ledger: Ledger
    private let referee: Referee
    private let watchers = Shared<[Watcher]>([])

    /// Returns how many events were checked. A failure ends the process.
    static func play(_ script: Script, seed: UInt64) async -> Int {
      let (period, calls) = if case .random = script { (17, 300) } else { (1, 60) }
      let ledger = Ledger(meddler: Meddler(seed: ~seed, calls: calls), meddlingPeriod: period)
      let referee = Referee()
      let events = await Round(script, seed, ledger, referee).play(script, seed: seed)
      await referee.wait {
        let (parcels, resources) = (ledger.parcels.value, ledger.resources.value)
        return parcels == 0 && resources == 0
          ? nil : "\(parcels) values and \(resources) resources were never released"
      }
      referee.dismiss()
      return events
    }

    @MainActor private init(_ script: Script, _ seed: UInt64, _ ledger: Ledger, _ referee: Referee)
    {
      (self.ledger, self.referee) = (ledger, referee)
      let builder = Builder(seed: seed, ledger: ledger, virtualTime: referee.virtualTime)
      if case .meddling(let build) = script { build(builder) } else { builder.buildAtRandom() }
      graph = builder.graph
      referee.recipes.value = graph.routes.map(\.recipe)
    }

    private func play(_ script: Script, seed: UInt64) async -> Int {
      var random = SeededGenerator(seed: seed &* 31)
      for route in graph.routes.suffix(3) { watch(route, &random) }
      if case .random = script { await driveAtRandom(&random) } else { await meddle(&random) }
      ledger.meddler.setAction(nil)
      await referee.wait { self.ledger.meddler.isIdle ? nil : "A re-entrant call never returned" }

      // Disposal has to free the handlers while the sources live, and an ending without disposal.
      if random.roll(3) == 0 {
        disposeAll()
        await waitUntilHandlersAreFreed()
      }
      await onThreads(graph.entrances.count) { self.graph.entrances[$0].end(nil) }
      // Again, since the last value of a mortal property may have been replaced.
      for entrance in graph.mortals { entrance.end(nil) }
      graph.curtain.complete()
      await referee.wait {
        self.watchers.value.first { !$0.isOver }.map { "\($0.route.recipe) never ended" }
      }
      await waitUntilHandlersAreFreed()
      return watchers.value.reduce(0) { $0 + $1.events.value }
    }

    private func driveAtRandom(_ random: inout SeededGenerator) async {
      ledger.meddler.setAction { self.act(as: Self.threads + $0.roll(2), &$0) }
      let seeds = (0..<Self.threads).map { _ in random.next() }
      await onThreads(Self.threads) { thread in
        var random = SeededGenerator(seed: seeds[thread])
        for _ in 0..<Self.actionsPerThread { self.act(as: thread, &random) }
      }
    }

    private func meddle(_ random: inout SeededGenerator) async {
      let inMeddling = Lane()
      ledger.meddler.setAction { [self] random in
        inMeddling.next { _ in
          referee.virtualTime.advance()
          watch(graph.routes.last!, &random)
          disposeOne(&random)
          for nudge in graph.nudges { nudge() }
          send(1, as: Self.threads, &random)
        }
      }
      await onThreads { [self, random] _ in
        var random = random
        for _ in 0..<12 { send(1, as: 0, &random) }
        for entrance in graph.mortals { end(entrance, &random) }
        if random.roll(2) == 0 { disposeAll() }
      }
    }

    private func waitUntilHandlersAreFreed() async {
      await referee.wait {
        let count = self.ledger.handlers.value
        return count == 0 ? nil : "\(count) subscriptions that are over still hold their handlers"
      }
    }

    private func act(as sender: Int, _ random: inout SeededGenerator) {
      switch random.roll(200) {
      case 0: if !graph.mortals.isEmpty { end(random.pick(graph.mortals), &random) }
      case 1: send(300, as: sender, &random)
      case 2..<12: watch(random.pick(graph.routes), &random)
      case 12..<18: disposeOne(&random)
      case 18..<24: if !graph.nudges.isEmpty { random.pick(graph.nudges)() }
      case 24..<34: referee.virtualTime.advance()
      case 34..<40: sched_yield()
      default: send(1, as: sender, &random)
      }
    }

    private func send(_ count: Int, as sender: Int, _ random: inout SeededGenerator) {
      let entrance = random.pick(graph.entrances)
      if entrance.isProperty && sender >= Self.threads && Stress.isInBatch { return }
      let lane = entrance.lanes[sender]
      for _ in 0..<count { lane.next { entrance.send(ledger.parcel($0, in: lane)) } }
    }

    private func end(_ entrance: Entrance, _ random: inout SeededGenerator) {
      entrance.end(random.roll(2) == 0 ? TestError() : nil)
    }

    private func watch(_ route: Route, _ random: inout SeededGenerator) {
      let watcher = Watcher(route, meddler: ledger.meddler, random: &random)
      watchers.append(watcher)
      watcher.start(
        witness: Parcel(0, in: nil, countedBy: ledger.handlers, meddler: ledger.meddler))
    }

    private func disposeAll() { for watcher in watchers.value { watcher.dispose() } }

    /// One of the newest, so that threads meet at the same one, and old ones see the end.
    private func disposeOne(_ random: inout SeededGenerator) {
      let newest = watchers.value.suffix(4)
      newest[newest.startIndex + Int(random.next() % UInt64(newest.count))].dispose()
    }
  }

  /// Waits for what has to happen in a round, and fails the test if that takes a minute.
  final class Referee: Sendable {
    let virtualTime = ManualScheduler()
    let recipes = Shared<[String]>([])
    private let complaint = Shared<String?>(nil)
    private let isDone = DispatchSemaphore(value: 0)

    init() {
      Thread.detachNewThread { [self] in
        Stress.require(
          isDone.waitPatiently(),
          ([complaint.value ?? "A call never returned", "The routes were:"] + recipes.value)
            .joined(separator: "\n"))
      }
    }

    /// Keeps virtual time going until `findComplaint` returns nil.
    func wait(_ findComplaint: () -> String?) async {
      while let found = findComplaint() {
        complaint.value = found
        virtualTime.advance()
        try? await Task.sleep(for: .microseconds(100))
      }
      complaint.value = nil
    }

    func dismiss() {
      virtualTime.retire()
      isDone.signal()
    }
  }
}
