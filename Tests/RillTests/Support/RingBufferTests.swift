import Rill
import Testing

@Suite struct RingBufferTests {
  @Test func everyShortRunOfAppendsAndPopsAgreesWithAnArray() {
    for steps in 0..<1 << 12 {
      let ring = RingBuffer<Int?>()
      var model: [Int?] = []
      for step in 0..<12 {
        if steps >> step & 1 == 1 {
          ring.append(step == 3 ? nil : step)
          model.append(step == 3 ? nil : step)
        } else if ring.popFirst() != (model.isEmpty ? .none : .some(model.removeFirst())) {
          Issue.record("wrong value at step \(step) of \(steps)")
        }
      }
      #expect(ring.elements == model)
    }
  }
}
