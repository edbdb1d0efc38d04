import Rill
import RillTesting
import Testing

@Suite struct DerivedPropertyTests {
  @Test func isCurrentInsideADeliveryOfItsSource() {
    let (source, read) = (MutableProperty(0), Shared<[Int]>([]))
    let derived = source.derived { $0 * 10 }.combined(with: source, +)
    source.skip(1).take(1).subscribe { [unowned source] _ in
      read.append(derived.value)
      source.value = 2
      read.append(derived.value)
    }
    let seen = derived.record()
    source.value = 1
    #expect(read.value == [11, 22] && seen.values == [0, 11, 22])
  }

  @Test func readersAndSubscribersShareOneResult() {
    let (source, calls) = (MutableProperty(0), Shared(0))
    let derived = source.derived { _ in
      calls.increment()
      return Sentinel()
    }
    let (first, second) = (derived.record(), derived.record())
    source.value = 1
    #expect(first.values[1] === derived.value && second.values[1] === derived.value)
    #expect(calls.value == 2)
  }

  @Test func aDiamondGivesOneEventForEachEditAndNoMixedValue() {
    let (a, b) = (MutableProperty(1), MutableProperty("x"))
    let left = a.combined(with: b) { "\($0)\($1)" }
    let seen = Property(combining: left, a.derived { -$0 }, b) { "\($0) \($1) \($2)" }.record()
    a.value = 2
    b.value = "y"
    #expect(seen.values == ["1x -1 x", "2x -2 x", "2y -2 y"])
  }

  @Test func stackedDiamondsTakeLinearTime() {
    let (source, calls) = (MutableProperty(1), Shared(0))
    var top = source.readOnly
    for _ in 0..<20 {
      top = top.combined(with: top) {
        calls.increment()
        return $0 + $1
      }
    }
    #expect(top.value == 1 << 20 && calls.value == 20)
  }

  @Test func aTransformMayReadItsSource() async {
    let source = MutableProperty(1)
    let derived = source.derived { $0 + source.value }
    #expect(await onSmallStack { derived.value } == 2)
  }

  @Test func subscribersThatJoinDuringWritesMissNothing() async {
    let (a, b) = (MutableProperty(0), MutableProperty(0))
    let sum = a.combined(with: b, +)
    let (joined, behind) = (Shared<[Recorder<Int, Never>]>([]), Shared(0))
    await onThreads(3) { thread in
      for step in 1...(thread == 2 ? 20 : 2000) {
        if thread < 2 {
          [a, b][thread].value = step
          if sum.value < step { behind.increment() }
        } else {
          let seen = sum.record()
          if seen.values.isEmpty { behind.increment() }
          joined.append(seen)
        }
      }
    }
    #expect(behind.value == 0 && sum.value == 4000)
    #expect(joined.value.allSatisfy { $0.values == Array($0.values[0]...4000) })
  }
}
