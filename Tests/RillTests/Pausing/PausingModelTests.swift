import Foundation
import Rill
import RillTesting
import Testing

/// Random graphs, each run with a fast consumer and with slow ones. `RILL_GRAPHS` says how many.
@Suite struct PausingModelTests {
  static let seeds =
    0..<UInt64(
      ProcessInfo.processInfo.environment["RILL_GRAPHS"].flatMap { Int($0) } ?? sized(300))

  enum Consumer: CaseIterable {
    case fast
    /// It takes a millisecond for each value.
    case slow
    /// It takes nothing for two seconds, and then all that it can, again and again.
    case stalling
  }

  @Test func aSlowConsumerGetsWhatAFastOneGets() {
    for seed in Self.seeds {
      let expected = run(seed, .fast)
      for consumer in Consumer.allCases {
        let got = consumer == .fast ? expected : run(seed, consumer)
        let graph: Comment = "seed \(seed), \(consumer): \(got.recipe)"
        let hasEnded = got.hasEnded
        #expect(hasEnded, graph)
        let isSame = got.values == expected.values
        #expect(isSame, "\(got.values.count) of \(expected.values.count) values; \(graph)")
      }
    }
  }

  @Test func coldSourcesReadOnlyALittleAheadOfAStuckConsumer() {
    for seed in Self.seeds {
      let graph = RandomGraph(seed: seed, withLongSources: true)
      let recorder = graph.output.signal.deliver(on: TestScheduler()).record()
      graph.time.run()
      let limit = graph.output.reads!(256)
      let read = graph.read.value
      #expect(read <= limit, "seed \(seed): \(graph.output.recipe)")
      recorder.dispose()
      #expect(graph.read.value == read, "disposal read on; seed \(seed): \(graph.output.recipe)")
    }
  }

  private func run(_ seed: UInt64, _ consumer: Consumer) -> (
    values: [Int], hasEnded: Bool, recipe: String
  ) {
    let (graph, stalled) = (RandomGraph(seed: seed), TestScheduler())
    let output = graph.output!
    let recorder =
      switch consumer {
      case .fast: output.signal.record()
      case .slow: output.signal.slowly(.milliseconds(1), on: graph.time).record()
      case .stalling: output.signal.deliver(on: stalled).record()
      }
    for _ in 0..<200 where !recorder.isCompleted {
      graph.time.advance(by: .seconds(2))
      stalled.run()
    }
    defer { recorder.dispose() }
    let values = output.isOrdered ? recorder.values : recorder.values.sorted()
    return (values, recorder.isCompleted, output.recipe)
  }
}
