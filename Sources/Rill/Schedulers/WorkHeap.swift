/// Work in order of deadline, and of insertion among equals. Any of it can be taken out in
/// logarithmic time, because each piece knows its index.
struct WorkHeap {
  struct Entry {
    let work: ScheduledWork
    let timing: Timing
    fileprivate let serial: UInt64

    fileprivate func precedes(_ other: Entry) -> Bool {
      timing.deadline == other.timing.deadline
        ? serial < other.serial : timing.deadline < other.timing.deadline
    }
  }

  private var entries: ContiguousArray<Entry> = []
  private var nextSerial: UInt64 = 0

  var count: Int { entries.count }
  var first: Entry? { entries.first }

  /// The deadline that comes after the first.
  var secondDeadline: Duration? {
    guard count > 2 else { return count == 2 ? entries[1].timing.deadline : nil }
    return min(entries[1].timing.deadline, entries[2].timing.deadline)
  }

  /// Returns the index at which the work has come to rest.
  mutating func insert(_ work: ScheduledWork, _ timing: Timing) -> Int {
    work.heapIndex = count
    entries.append(Entry(work: work, timing: timing, serial: nextSerial))
    nextSerial += 1
    return siftUp(count - 1)
  }

  @discardableResult mutating func remove(at index: Int) -> Entry {
    swapAt(index, count - 1)
    let entry = entries.removeLast()
    entry.work.heapIndex = nil
    if index < count { siftDown(siftUp(index)) }
    // One burst should not hold its memory for the life of a scheduler.
    if entries.capacity > 1024 && count < entries.capacity / 8 {
      entries = ContiguousArray(entries.lazy.map { $0 })
    }
    return entry
  }

  private mutating func siftUp(_ start: Int) -> Int {
    var index = start
    while index > 0, entries[index].precedes(entries[(index - 1) / 2]) {
      swapAt(index, (index - 1) / 2)
      index = (index - 1) / 2
    }
    return index
  }

  private mutating func siftDown(_ start: Int) {
    var index = start
    while 2 * index + 1 < count {
      var child = 2 * index + 1
      if child + 1 < count && entries[child + 1].precedes(entries[child]) { child += 1 }
      guard entries[child].precedes(entries[index]) else { return }
      swapAt(index, child)
      index = child
    }
  }

  private mutating func swapAt(_ one: Int, _ other: Int) {
    guard one != other else { return }
    entries.swapAt(one, other)
    entries[one].work.heapIndex = one
    entries[other].work.heapIndex = other
  }
}
