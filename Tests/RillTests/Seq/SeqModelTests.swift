import Rill
import Testing

/// An operator beside its meaning on arrays. Both take a small random number.
private struct Operation: Sendable {
  let name: String
  let actual: @Sendable (Seq<Int>, Int) -> Seq<Int>
  let model: @Sendable ([Int], Int) -> [Int]

  init(
    _ name: String, _ actual: @escaping @Sendable (Seq<Int>, Int) -> Seq<Int>,
    _ model: @escaping @Sendable ([Int], Int) -> [Int]
  ) {
    (self.name, self.actual, self.model) = (name, actual, model)
  }
}

private func mix(_ a: Int, _ b: Int) -> Int { (a * 3 + b) % 7 }
private func below(_ n: Int) -> Range<Int> { 0..<n % 3 }

private let operations: [Operation] = [
  .init("map", { s, n in s.map { mix($0, n) } }, { a, n in a.map { mix($0, n) } }),
  .init("filter", { s, n in s.filter { $0 > n } }, { a, n in a.filter { $0 > n } }),
  .init("ignore", { $0.ignore($1) }, { a, n in a.filter { $0 != n } }),
  .init("ignoreValues", { $0.ignoreValues().defaultIfEmpty($1) }, { [$1] }),
  .init("defaultIfEmpty", { $0.defaultIfEmpty($1) }, { $0.isEmpty ? [$1] : $0 }),
  .init("take", { $0.take($1) }, { Array($0.prefix($1)) }),
  .init("takeLast", { $0.suffix($1) }, { $0.suffix($1) }),
  .init("skip", { $0.dropFirst($1) }, { Array($0.dropFirst($1)) }),
  .init("dropLast", { $0.dropLast($1) }, { $0.dropLast($1) }),
  .init("tail", { s, _ in s.tail }, { a, _ in Array(a.dropFirst()) }),
  .init("takeUntil", { s, n in s.take(until: { $0 == n }) }, { a, n in a.prefix { $0 != n } }),
  .init("skipUntil", { s, n in s.skip(until: { $0 == n }) }, { a, n in Array(a.drop { $0 != n }) }),
  .init("startWith", { $0.startWith($1) }, { [$1] + $0 }),
  .init("concat", { $0.concat(Seq(0..<$1)) }, { $0 + Array(0..<$1) }),
  .init("concatSelf", { .concat([$0, .just($1), $0]) }, { $0 + [$1] + $0 }),
  .init("repeat", { $0.repeat($1 % 3) }, { a, n in below(n).flatMap { _ in a } }),
  .init(
    "repeatForever", { $0.repeatForever().take($1) },
    { a, n in a.isEmpty ? [] : (0..<n).map { a[$0 % a.count] } }),
  .init("deferred", { s, _ in .deferred { s } }, { a, _ in a }),
  .init("eagerly", { s, _ in s.eagerly }, { a, _ in a }),
  .init("lazily", { s, _ in s.lazily }, { a, _ in a }),
  .init("reversed", { s, _ in s.reversed() }, { a, _ in a.reversed() }),
  .init("flatMap", { s, _ in s.flatMap { Seq(below($0)) } }, { a, _ in a.flatMap(below) }),
  .init("flatMapRange", { s, _ in s.flatMap(below) }, { a, _ in a.flatMap(below) }),
  .init("windows", { $0.windows(of: $1 + 1).flatten() }, { a, _ in a }),
  .init("chunks", { $0.chunks(of: $1 + 1).concatMap { Seq($0) } }, { a, _ in a }),
  .init("zip", { $0.zip(with: $0.skip($1)).map(mix) }, { zip($0, $0.dropFirst($1)).map(mix) }),
  .init("combinePrevious", { $0.combinePrevious($1).map(mix) }, { zip([$1] + $0, $0).map(mix) }),
  .init(
    "scan", { $0.scan($1, mix) }, { a, n in a.indices.map { a[...$0].reduce(n, mix) } }),
  .init(
    "distinctUntilChanged", { s, _ in s.distinctUntilChanged() },
    { a, _ in a.indices.filter { $0 == 0 || a[$0] != a[$0 - 1] }.map { a[$0] } }),
  .init("unique", { s, _ in s.unique() }, { a, _ in firstOccurrences(a) }),
  .init(
    "groupBy", { s, _ in s.groupBy { $0 % 3 }.flatMap { $0.elements } },
    { a, _ in firstOccurrences(a.map { $0 % 3 }).flatMap { key in a.filter { $0 % 3 == key } } }),
  .init(
    "bindLast", { s, n in s.bind { { $0 == n ? .last(Seq([9, 9])) : .next(.just($0)) } } },
    { a, n in Array(a.prefix { $0 != n }) + (a.contains(n) ? [9, 9] : []) }),
  .init(
    "bindStop",
    { s, n in
      s.bind {
        var seen = 0
        return { element in
          seen += 1
          return seen > n ? .stop : .next(.just(element))
        }
      }
    }, { Array($0.prefix($1)) }),
]

private func firstOccurrences(_ values: [Int]) -> [Int] {
  values.indices.filter { values.firstIndex(of: values[$0]) == $0 }.map { values[$0] }
}

private func randomValues(_ random: inout SeededGenerator) -> [Int] {
  (0..<Int.random(in: 0...12, using: &random)).map { _ in Int.random(in: 0...6, using: &random) }
}

@Suite struct SeqModelTests {
  /// Stages are kept, dropped and partly read at random, since a reader takes a different path
  /// through a node that is shared, its own, or settled.
  @Test func randomChainsAgreeWithArrays() {
    for seed in 0..<2000 as Range<UInt64> {
      var random = SeededGenerator(seed: seed)
      let values = randomValues(&random)
      let computed = Shared<[Int]>([])
      var sequence = Seq(values.indices).doOnNext { computed.append($0) }.map { values[$0] }
      var model = values
      var names: [String] = []
      var kept: [(Seq<Int>, [Int])] = []
      for _ in 0..<Int.random(in: 1...7, using: &random) {
        let operation = operations.randomElement(using: &random)!
        let n = Int.random(in: 0...5, using: &random)
        if Int.random(in: 0..<3, using: &random) == 0 { kept.append((sequence, model)) }
        if Int.random(in: 0..<4, using: &random) == 0 { _ = sequence.skip(n).head }
        sequence = operation.actual(sequence, n)
        model = operation.model(model, n)
        names.append("\(operation.name)(\(n))")
      }
      kept.append((exchange(&sequence, with: .empty), model))
      kept.shuffle(using: &random)
      while !kept.isEmpty {
        let expected = kept[0].1
        let actual = kept.removeFirst().0.array
        #expect(actual == expected, "seed \(seed): \(values) \(names)")
      }
      #expect(computed.value == Array(0..<computed.value.count), "seed \(seed): \(names)")
    }
  }

  @Test func bindObeysTheMonadLaws() {
    typealias Function = @Sendable (Int) -> Seq<Int>
    @Sendable func bind(_ source: Seq<Int>, _ function: @escaping Function) -> Seq<Int> {
      source.bind { { .next(function($0)) } }
    }
    for seed in 0..<200 as Range<UInt64> {
      var random = SeededGenerator(seed: seed)
      func randomFunction() -> Function {
        let table = (0...6).map { _ in randomValues(&random).prefix(3) }
        return { Seq(table[$0]) }
      }
      let (f, g) = (randomFunction(), randomFunction())
      let source = Seq(randomValues(&random))
      let value = Int.random(in: 0...6, using: &random)
      expectElements(bind(.just(value), f), f(value).array)
      expectElements(bind(source, { .just($0) }), source.array)
      expectElements(bind(bind(source, f), g), bind(source, { bind(f($0), g) }).array)
    }
  }

  @Test func everyOperatorKeepsEagernessAndLaziness() {
    let alwaysLazy = ["deferred", "lazily", "repeatForever"]
    for operation in operations {
      let calls = Shared(0)
      let source = Seq([1, 2, 3, 4]).doOnNext { _ in calls.increment() }
      _ = operation.actual(source, 2)
      #expect(calls.value == ["tail": 1, "eagerly": 4][operation.name] ?? 0, "\(operation.name)")

      let result = operation.actual(source.eagerly, 2)
      calls.value = 0
      _ = result.doOnNext { _ in calls.increment() }
      let expected =
        alwaysLazy.contains(operation.name) ? 0 : operation.model([1, 2, 3, 4], 2).count
      #expect(calls.value == expected, "\(operation.name)")
    }
  }
}
