import Rill
import RillTesting

/// A graph of operators in virtual time, made from a seed, whose values do not depend on pauses.
///
/// It leaves out what the manual lists as exceptions: an operator that depends on order is applied
/// only where no two inputs have raced, and a hot source is never subscribed to behind a long one.
final class RandomGraph {
  typealias Numbers = Signal<Int, Never>

  struct Node {
    var signal: Numbers
    var recipe: String
    /// At least as many as it sends.
    var size: Int
    var isOrdered = true
    var isHot = false
    /// At most how many values its cold sources read for it to send so many. Nil if unbounded.
    var reads: ((Int) -> Int)?
  }

  let time = TestScheduler()
  /// How many values the cold sources have read.
  let read = Shared(0)
  private(set) var output: Node!
  var random: SeededGenerator
  /// Whether cold sources are far longer than any queue, to show how far they are read.
  private let isLong: Bool
  private let lifetime = Lifetime()

  init(seed: UInt64, withLongSources isLong: Bool = false) {
    (random, self.isLong) = (SeededGenerator(seed: seed), isLong)
    var nodes = (0...random.roll(2)).map { _ in makeSource() }
    for _ in 0..<1 + random.roll(isLong ? 4 : 6) {
      let (node, other) = (
        random.pick(nodes + nodes.suffix(1) + nodes.suffix(1)), random.pick(nodes)
      )
      let choices = random.roll(4) == 0 ? joints(node, other) : steps(from: node)
      let fitting = choices.filter { isLong ? $0.reads != nil : $0.size <= 6000 }
      if !fitting.isEmpty { nodes.append(random.pick(fitting)) }
    }
    output = nodes.last
  }

  private func makeSource() -> Node {
    let count = random.pick([3, 200, 300, 700, 1500])
    switch isLong ? 0 : random.roll(7) {
    case 0, 1, 2: return cold(isLong ? 1_000_000 : count)
    case 3:
      return Node(
        signal: Numbers.interval(.milliseconds(1), on: time).take(count),
        recipe: "interval(\(count))", size: count)
    case 4: return hot("subject", count) { $0.signal }
    case 5:
      return hot("repeatedPairs", count) { subject in
        subject.take(2).reduce(0, +).repeatForever().take(count / 2)
      }
    default: return workQueue(count)
    }
  }

  func cold(_ count: Int) -> Node {
    Node(
      signal: Numbers.from(0..<count).doOnNext { [read] _ in read.increment() },
      recipe: "from(\(count))", size: count, reads: { $0 })
  }

  /// A subject that sends in bursts, and then completes.
  private func hot(_ name: String, _ count: Int, _ shape: (Subject<Int, Never>) -> Numbers) -> Node
  {
    let (subject, burst) = (Subject<Int, Never>(), random.pick([1, 100, 1000]))
    for start in stride(from: 0, to: count, by: burst) {
      time.schedule(after: .seconds(1) + .microseconds(start)) {
        for number in start..<min(start + burst, count) { subject.send(number) }
        if start + burst >= count { subject.complete() }
      }
    }
    return Node(signal: shape(subject), recipe: "\(name)(\(count))", size: count, isHot: true)
  }

  /// A subject that is fed the children of each node of a tree that it sends.
  private func workQueue(_ count: Int) -> Node {
    let queue = Subject<Int, Never>()
    queue.flatMap { node in Numbers.from([2 * node, 2 * node + 1].filter { $0 <= count }) }
      .forward(to: queue).dispose(with: lifetime)
    time.schedule(after: .seconds(1)) { queue.send(1) }
    return Node(
      signal: queue.take(count), recipe: "workQueue(\(count))", size: count, isOrdered: false,
      isHot: true)
  }
}
