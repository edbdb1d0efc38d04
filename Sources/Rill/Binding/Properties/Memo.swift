/// A formula's newest result, and the one being delivered, which is older while edits are queued.
///
/// It is not generic: unspecialised, that made an edit of a derived property several times slower.
final class Memo: Sendable {
  private final class Entry: Sendable {
    let versions: [Int]
    let age: Int
    let value: any Sendable

    init(_ value: any Sendable, for readings: Readings) {
      versions = readings.all.map { $0.version }
      age = versions.reduce(0, &+)
      self.value = value
    }

    func isFor(_ readings: Readings) -> Bool {
      versions.elementsEqual(readings.all) { $0 == $1.version }
    }
  }

  private struct Entries {
    var newest: Entry?
    var delivered: Entry?

    subscript(readings: Readings) -> Entry? {
      if newest?.isFor(readings) == true { return newest }
      return delivered?.isFor(readings) == true ? delivered : nil
    }
  }

  private let entries = Locked(Entries())

  #if DEBUG
    deinit { StackGuard.check(.properties) }
  #endif

  func value(for readings: Readings, compute: () -> any Sendable) -> any Sendable {
    StackGuard.check(.properties)
    let mine = entries.withLock { $0[readings] } ?? Entry(compute(), for: readings)
    // Threads may have computed at once. The first result stands, so that they all get one object.
    let (entry, replaced) = entries.withLock { entries in
      let (entry, replaced) = (entries[readings] ?? mine, entries)
      if readings.isDelivery { entries.delivered = entry }
      if entry.age >= entries.newest?.age ?? 0 { entries.newest = entry }
      return (entry, replaced)
    }
    return withExtendedLifetime((mine, replaced)) { entry.value }
  }
}
