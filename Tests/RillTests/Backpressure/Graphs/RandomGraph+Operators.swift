import Rill
import RillTesting

extension RandomGraph {
  /// How an operator treats what it is given.
  struct Habits: OptionSet {
    let rawValue: Int

    /// It hands values to a scheduler or a task.
    static let takesTime = Habits(rawValue: 1)
    static let reorders = Habits(rawValue: 2)
    /// It runs signals side by side, so that an error need not wait for their values.
    static let failsAtOnce = Habits(rawValue: 4)
    /// It may hold a value back while downstream is paused, or until later ones have come.
    static let holds = Habits(rawValue: 8)
    /// What may wait behind a fan-out is added to what it reads ahead.
    static let fansOut = Habits(rawValue: 16)
    /// It subscribes to its source later, or again.
    static let resubscribes = Habits(rawValue: 32)
    /// It starts work of its own, so that it cannot be subscribed to ahead of its turn.
    static let starts = Habits(rawValue: 64)
  }

  /// What one operator may hold: a full queue, and an allowance for each of a few inputs.
  static let slack = 1100

  /// Every node that one more operator could make of `node`.
  func steps(from node: Node) -> [Choice] {
    let (source, trace, time) = (node.signal, node.trace, time)
    let count = random.pick([2, 7, 255, 257])
    var steps: [Choice] = []

    /// `takes` is how many values it needs for one of its own, or nil if it reads ahead without bound.
    func add(
      _ name: String, _ signal: Numbers, _ result: @autoclosure @escaping () -> Trace,
      _ habits: Habits = [], grows: Int = 1, takes: Int? = 1
    ) {
      if habits.contains(.resubscribes) && node.isHot { return }
      let fansOut = node.fansOut || habits.contains(.fansOut)
      let backlog = habits.contains(.fansOut) || fansOut && takes != 1 ? 65_536 + 2048 : 0
      let reads = takes.flatMap { takes in
        node.reads.map { reads in { reads(($0 + backlog) * takes + Self.slack) } }
      }
      let isSynchronous = node.isSynchronous && !habits.contains(.takesTime)
      steps.append(
        Choice(size: (trace.items.count + 2) * grows, reads: reads) {
          Node(
            signal: signal, recipe: "\(node.recipe).\(name)", trace: result(),
            isOrdered: node.isOrdered && !habits.contains(.reorders),
            isExact: node.isExact && !(trace.fails && habits.contains(.failsAtOnce)),
            isHot: node.isHot,
            isLive: node.isLive && habits.isDisjoint(with: [.starts, .takesTime]),
            isSynchronous: isSynchronous,
            isPunctual: isSynchronous
              || node.isPunctual && habits.isDisjoint(with: [.holds, .takesTime]),
            fansOut: fansOut, reads: reads)
        })
    }

    let sideBySide: Habits = [.reorders, .failsAtOnce, .holds]
    let key: @Sendable (Int) -> Int = { $0 % count }
    add("map", source.map { mixed($0, 1) }, trace.map { mixed($0, 1) })
    add("deliver", source.deliver(on: time), trace, .takesTime)
    add("delay", source.delay(.milliseconds(count), on: time), trace, [.takesTime, .fansOut])
    add("slowly", source.slowly(.microseconds(count), on: time), trace, .takesTime)
    add("rateLimit", source.rateLimit(count, per: .milliseconds(1), on: time), trace, .takesTime)
    add("mapAsync", source.mapAsync(maxConcurrent: 3) { $0 }, trace, .takesTime)
    add(
      "unordered", source.mapAsync(maxConcurrent: 3, ordered: false) { $0 }, trace,
      [.takesTime, .reorders])
    add(
      "byKey", source.mapAsync(maxConcurrent: 3, orderedBy: key) { $0 }, trace,
      [.takesTime, .reorders])
    add("buffer", source.buffer(size: .max, whenFull: .dropOldest), trace, .holds, takes: nil)
    add("prefetch(\(count))", source.prefetch(count), trace)
    add(
      "compacted", source.map { $0 % 2 == 0 ? $0 : nil }.compacted(),
      trace.flatMap { $0 % 2 == 0 ? [$0] : [] }, takes: nil)
    add(
      "header", Numbers.from([7, 8]).concat(source), Trace([7, 8]).concat(trace), [.starts, .holds])
    add(
      "snapshot", source.startWith(snapshot: .from(0..<count)), Trace(0..<count).concat(trace),
      [.starts, .holds])
    add("fail", source.concat(.error(TestError())), trace.failing)
    add(
      "catch", source.catch { _ in .from(0..<count) },
      trace.fails ? trace.caught.concat(Trace(0..<count)) : trace, [.starts, .holds])
    add("retry", source.retry(1), trace.retry(), .resubscribes, grows: 2)
    add(
      "retryLater", source.retry(1, backoff: Backoff(initial: .milliseconds(1)), on: time),
      trace.retry(),
      [.resubscribes, .takesTime], grows: 2)
    add(
      "retryWhenever", source.take(until: Numbers.never).retry(whenever: Signal<Int, Never>.empty),
      trace, .starts)
    add("repeat", source.repeat(2), trace.concat(trace), .resubscribes, grows: 2)
    add("subscribeOn", source.subscribe(on: time), trace, [.resubscribes, .takesTime])
    add(
      "concatMap", source.concatMap { .from([$0, $0 + 1]) }, trace.flatMap { [$0, $0 + 1] }, .holds,
      grows: 2)
    add(
      "flatMap", source.flatMap { .from([$0, $0 + 1]) }, trace.flatMap { [$0, $0 + 1] },
      [.reorders, .holds], grows: 2)
    add(
      "flatMapLong", source.flatMap { .from($0..<$0 + 300) }, trace.flatMap { $0..<$0 + 300 },
      [.reorders, .holds], grows: 300)
    add(
      "flatMapNested",
      source.flatMap { Numbers.from([$0, $0 + 150]).flatMap { .from($0..<$0 + 150) } },
      trace.flatMap { $0..<$0 + 300 }, [.reorders, .holds], grows: 300)
    add(
      "concatMapLong", source.concatMap { .from($0..<$0 + 300) }, trace.flatMap { $0..<$0 + 300 },
      .holds, grows: 300)
    add(
      "flatMapLimited", source.flatMap(maxConcurrent: 3) { .just($0).deliver(on: time) }, trace,
      [.takesTime, .reorders])
    add("switchToJust", source.flatMapLatest { .just($0) }, trace)
    add(
      "switchToPair", source.flatMapLatest { .from([$0, $0]) }, trace.flatMap { [$0, $0] }, grows: 2
    )
    add("flatMapFirst", source.flatMapFirst { .just($0) }, trace)
    add(
      "asTrigger", Numbers.just(7).concat(.never).sample(on: source), trace.map { _ in 7 }, .starts)
    add("skipUntilNow", source.skip(until: Numbers.from(0..<1000)), trace, .starts)
    add("withLatest", source.withLatest(from: Numbers.from([5]), +), trace.map { $0 + 5 }, .starts)
    add(
      "groups(\(count))", source.groupBy(key).flatMap { $0.signal }, trace, [.reorders, .fansOut])
    add(
      "pipelines(\(count))",
      source.flatMapGroups(by: key) { $1.deliver(on: time).setFailureType() }, trace,
      [.reorders, .fansOut, .takesTime])
    add("windows(\(count))", source.windows(of: count).flatMap { $0 }, trace, .fansOut)
    add("share", .deferred { source.share() }, trace, [.fansOut, .resubscribes])
    add(
      "lingering", .deferred { source.share(lingering: .seconds(1), on: time) }, trace,
      [.fansOut, .resubscribes, .takesTime])
    add(
      "sharedTwice", source.publish { $0.merge(with: $0.deliver(on: time)) }, trace.merge(trace),
      sideBySide.union([.fansOut, .takesTime]), grows: 2)
    guard node.isExact else { return steps }
    add(
      "ifEmpty", source.ifEmpty(switchTo: .just(9)),
      trace.items.isEmpty ? trace.concat(Trace([9])) : trace, .holds)
    guard node.isOrdered else { return steps }

    add("scan", source.scan(0, mixed), trace.scan(mixed))
    add("take(\(count))", source.take(count), trace.take(count))
    add("through", source.take(through: { $0 % 300 == 299 }), trace.take { $0 % 300 == 299 })
    add("skip(\(count))", source.skip(count), trace.skip(count))
    let runs = { trace.chunks(of: 3, step: 3, keepsPart: true) }
    add("chunks", source.chunks(of: 3).map(digest), runs(), .holds, takes: 3)
    add(
      "sliding", source.chunks(of: 3, step: 2).map(digest),
      trace.chunks(of: 3, step: 2, keepsPart: false), takes: 2)
    add(
      "weighed",
      source.chunks(for: .seconds(1), maxWeight: 50, weight: { $0 % 20 }, on: time).concatMap {
        .from($0)
      },
      trace, .takesTime, takes: 50)
    add(
      "triggered",
      source.chunks(until: Signal.interval(.milliseconds(50), on: time)).concatMap { .from($0) },
      trace,
      .takesTime, takes: nil)
    add(
      "windowsInTurn(\(count))", source.windows(of: count).concatMap { $0.deliver(on: time) },
      trace, [.takesTime, .fansOut], takes: count)
    add(
      "sessions(\(count))",
      source.flatMapGroups(by: key) { $1.collect().map(digest).setFailureType() },
      trace.groups(by: key), [.reorders, .holds], takes: nil)
    if node.isPunctual {
      let idle = Trace.gap / 2
      add(
        "visits(\(count))",
        source.flatMapGroups(by: key, expiringAfter: idle, on: time) {
          $1.collect().map(digest).setFailureType()
        },
        trace.groups(by: key, expires: true), [.reorders, .takesTime], takes: nil)
      add(
        "expiring(\(count))",
        source.flatMapGroups(by: { _ in 0 }, expiringAfter: idle, on: time) {
          $1.scan(0, mixed).setFailureType()
        }
        .filter { _ in true }.map { $0 },
        Trace(
          items: Dictionary(grouping: trace.items, by: \.burst).sorted { $0.key < $1.key }.flatMap {
            Trace(items: $0.value).scan(mixed).items
          }, fails: trace.fails),
        [.takesTime, .fansOut])
      add("debounce", source.debounce(idle, on: time), trace.debounced(), .takesTime, takes: nil)
    }
    if node.isSynchronous {
      add(
        "timeout", source.timeout(.milliseconds(1), on: time, error: TestError(code: 1)), trace,
        .starts)
    }
    guard !trace.fails else { return steps }

    add(
      "groupsInTurn(\(count))", source.groupBy(key).concatMap { $0.collect().map(digest) },
      trace.groups(by: key),
      .holds, takes: nil)
    let (name, detour) = random.pick(detours)
    let paired = { trace.zip(trace.skip(count * 2), mixed) }
    add(
      "sharedZip(\(name), \(count))", source.publish { zip(detour($0), $0.skip(count * 2), mixed) },
      paired(),
      [.takesTime, .fansOut])
    add(
      "pipelineZipped(\(name), \(count))",
      source.flatMapGroups(by: { _ in 0 }) {
        zip(detour($1.setFailureType()), $1.skip(count * 2).setFailureType(), mixed)
      },
      paired(), .takesTime, takes: nil)
    add(
      "groupsZipped(\(name), \(count))",
      source.enumerated().groupBy { $0.offset < count * 2 }.publish { groups in
        let early = detour(groups.filter { $0.key }.flatMap { $0.map(\.element) })
        return zip(early, groups.filter { !$0.key }.flatMap { $0.map(\.element) }, mixed)
      }, trace.take(count * 2).zip(trace.skip(count * 2), mixed), .takesTime, takes: nil)
    return steps
  }

  private var detours: [(String, @Sendable (Numbers) -> Numbers)] {
    [
      ("direct", { $0 }), ("deliver", { [time] in $0.deliver(on: time) }),
      ("delay", { [time] in $0.delay(.milliseconds(1), on: time) }),
      ("slowly", { [time] in $0.slowly(.microseconds(1), on: time) }),
    ]
  }

  /// Every node that could be made of the two.
  func joints(_ left: Node, _ right: Node) -> [Choice] {
    var joints: [Choice] = []
    let mayFail = left.trace.fails || right.trace.fails

    func add(
      _ name: String, _ signal: Numbers, _ result: @autoclosure @escaping () -> Trace,
      _ habits: Habits = []
    ) {
      let reads = left.reads.flatMap { first in
        right.reads.map { second in { first($0 + Self.slack) + second($0 + Self.slack) } }
      }
      let isSynchronous = left.isSynchronous && right.isSynchronous
      joints.append(
        Choice(size: left.trace.items.count + right.trace.items.count, reads: reads) {
          Node(
            signal: signal, recipe: "\(name)(\(left.recipe), \(right.recipe))", trace: result(),
            isOrdered: left.isOrdered && right.isOrdered && !habits.contains(.reorders),
            isExact: left.isExact && right.isExact && !(mayFail && habits.contains(.failsAtOnce)),
            isHot: left.isHot || right.isHot, isSynchronous: isSynchronous,
            isPunctual: isSynchronous,
            fansOut: left.fansOut || right.fansOut, reads: reads)
        })
    }

    add(
      "merge", left.signal.merge(with: right.signal), left.trace.merge(right.trace),
      [.reorders, .failsAtOnce])
    if !right.isHot || right.isLive && left.isSynchronous {
      // Thrice, so that a live source is often behind a long one.
      for _ in 0..<(right.isHot ? 3 : 1) {
        add("concat", left.signal.concat(right.signal), left.trace.concat(right.trace))
      }
    }
    guard left.isOrdered && right.isOrdered && !mayFail else { return joints }
    add("zip", zip(left.signal, right.signal, mixed), left.trace.zip(right.trace, mixed))
    add(
      "mergeSorted",
      .mergeSorted(
        [left.signal.enumerated().map(\.offset), right.signal.enumerated().map(\.offset)], by: <),
      Trace(left.trace.items.indices).mergeSorted(Trace(right.trace.items.indices)))
    return joints
  }
}
