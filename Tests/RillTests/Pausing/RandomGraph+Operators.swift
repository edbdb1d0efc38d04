import Rill
import RillTesting

extension RandomGraph {
  /// What one operator may hold: a full queue, and a short collection or some rounds on top.
  private static let slack = 600

  /// Every node that one more operator could make of `node`.
  func steps(from node: Node) -> [Node] {
    let (source, time) = (node.signal, time)
    let count = random.pick([2, 7, 300])
    var steps: [Node] = []

    /// `takes` is how many values it needs for one of its own, or nil if it reads ahead without bound.
    func add(
      _ name: String, _ signal: Numbers, grows: Int = 1, takes: Int? = 1, keepsOrder: Bool = true
    ) {
      steps.append(
        Node(
          signal: signal, recipe: "\(node.recipe).\(name)", size: (node.size + 1) * grows,
          isOrdered: node.isOrdered && keepsOrder, isHot: node.isHot,
          reads: takes.flatMap { takes in
            node.reads.map { reads in { reads($0 * takes + Self.slack) } }
          }))
    }

    add("map", source.map { $0 &* 3 &+ 1 })
    add("deliver", source.deliver(on: time))
    add("delay", source.delay(.milliseconds(count), on: time), takes: nil)
    add("slowly", source.slowly(.microseconds(count), on: time))
    add("header", Numbers.from([-1, -2]).concat(source))
    add(
      "catch",
      source.setFailureType(to: TestError.self).concat(.error(TestError())).catch { _ in
        .from(0..<2)
      })
    add("concatMap", source.concatMap { Numbers.from([$0, -$0]) }, grows: 2)
    add("flatMap", source.flatMap { Numbers.from([$0, $0 &+ 1]) }, grows: 2, keepsOrder: false)
    add(
      "flatMapLong", source.flatMap { value in Numbers.from(0..<300).map { $0 &+ value } },
      grows: 300, keepsOrder: false)
    add(
      "flatMapLimited", source.flatMap(maxConcurrent: 3) { Numbers.just($0).deliver(on: time) },
      keepsOrder: false)
    add("switchToJust", source.flatMapLatest { .just($0) })
    add("switchToPair", source.flatMapLatest { .from([$0, $0]) }, grows: 2)
    add("flatMapFirst", source.flatMapFirst { .just($0) })
    add("asTrigger", Numbers.just(7).concat(.never).sample(on: source))
    add("takeUntilNever", source.take(until: Numbers.never))
    add("skipUntilNow", source.skip(until: Numbers.from(0..<1000)))
    add("withLatest", source.withLatest(from: Numbers.from([5])).map { $0 &+ $1 })
    add("groups", source.groupBy { $0 % count }.flatMap { $0.signal }, keepsOrder: false)
    add(
      "groupsInTurn",
      source.groupBy { $0 % count }.map { $0.reduce(0) { $0 &+ $1 }.replay() }.concatMap { $0 },
      takes: nil)
    add(
      "pipelines", source.flatMapGroups(by: { $0 % count }) { $1.deliver(on: time) }, takes: nil,
      keepsOrder: false)
    add(
      "windows",
      source.windows(of: count).flatMap { Numbers.from([0, 0]).concat($0) }.filter { $0 != 0 },
      takes: nil, keepsOrder: false)
    add(
      "sharedTwice", shared(source) { $0.merge(with: $0.deliver(on: time)) }, grows: 2, takes: nil,
      keepsOrder: false)
    if !node.isHot {
      add("subscribeOn", source.subscribe(on: time))
      add("repeat", source.repeat(2), grows: 2)
    }
    guard node.isOrdered else { return steps }
    add("scan", source.scan(0) { $0 &* 31 &+ $1 })
    add("take", source.take(count * 2))
    add("skip", source.skip(count))
    add("chunks", source.chunks(of: 3).map { $0.reduce(0, &+) }, takes: 3)
    add("sharedZip", shared(source) { $0.zip(with: $0.skip(count)).map { $0 &- $1 } }, takes: nil)
    let detours: [(name: String, add: @Sendable (Numbers) -> Numbers)] = [
      ("direct", { $0 }), ("deliver", { $0.deliver(on: time) }),
      ("delay", { $0.delay(.milliseconds(1), on: time) }),
      ("slowly", { $0.slowly(.microseconds(1), on: time) }),
    ]
    let detour = random.pick(detours)
    add(
      "pipelineZipped(\(detour.name))",
      source.flatMapGroups(by: { _ in 0 }) { _, values in
        detour.add(values).zip(with: values.skip(count * 2)).map { $0 &- $1 }
      }, takes: nil)
    add(
      "groupsZipped(\(detour.name))",
      shared(source.enumerated().groupBy { $0.offset < count * 2 }) { groups in
        let early = detour.add(groups.filter { $0.key }.flatMap { $0.map(\.element) })
        let late = groups.filter { !$0.key }.flatMap { $0.signal }
        return zip(early, late).map { $0 &- $1.element }
      }, takes: nil)
    return steps
  }

  /// Every node that could be made of the two.
  func joints(_ left: Node, _ right: Node) -> [Node] {
    func joint(_ name: String, _ signal: Numbers, keepsOrder: Bool = true) -> Node {
      Node(
        signal: signal, recipe: "\(name)(\(left.recipe), \(right.recipe))",
        size: left.size + right.size, isOrdered: keepsOrder && left.isOrdered && right.isOrdered,
        isHot: left.isHot || right.isHot,
        reads: left.reads.flatMap { first in
          right.reads.map { second in { first($0 + Self.slack) + second($0 + Self.slack) } }
        })
    }
    var joints = [joint("merge", left.signal.merge(with: right.signal), keepsOrder: false)]
    if !right.isHot { joints.append(joint("concat", left.signal.concat(right.signal))) }
    if left.isOrdered && right.isOrdered {
      joints.append(joint("zip", left.signal.zip(with: right.signal).map { $0 &* 31 &+ $1 }))
    }
    return joints
  }
}

/// Runs `branches` on one subscription to `source`, which starts once they have all subscribed.
private func shared<Value>(
  _ source: Signal<Value, Never>,
  _ branches: @escaping @Sendable (Signal<Value, Never>) -> Signal<Int, Never>
) -> Signal<Int, Never> {
  .deferred {
    let connection = source.publish()
    let connect = Signal<Int, Never>.deferred {
      connection.connect()
      return .empty
    }
    return branches(connection.signal).merge(with: connect)
  }
}
