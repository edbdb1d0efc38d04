import Synchronization

/// What an edit keeps as it travels through links.
///
/// A side takes an edit only if it is newer than the one that it has. So an edit reaches each side
/// once whatever the shape of the links, and of edits that cross, the same one wins everywhere.
@usableFromInline
struct EditTag: Sendable {
  private static let clock = Atomic<Int>(0)

  /// Unique, and greater than that of every edit that was made before. Zero if it has no links.
  var time = 0
  /// The side that was edited.
  var origin = 0

  @usableFromInline init() {}

  /// The tag of an edit that is made now.
  @usableFromInline init(origin: Int) { (time, self.origin) = (Self.tick(), origin) }

  /// A number greater than any given before, for a time or for the name of a side.
  static func tick() -> Int { clock.add(1, ordering: .relaxed).newValue }
}

extension Cell {
  /// Makes the cell tag its edits from now on, and returns its name as a side.
  func becomeSide() -> Int {
    refuseReentry()
    return broadcaster.gate.lock.withLock {
      if side == 0 { side = EditTag.tick() }
      return side
    }
  }

  /// Takes a value from another side, with the tag that `choose` returns for the present one.
  /// `choose` runs under the lock, and returns nil to refuse.
  func take(_ value: Value, tagged choose: (_ present: EditTag) -> EditTag?) {
    var replaced = value
    let commit = revise { edit in
      guard let tag = choose(edit.tag), tag.origin != side else { return false }
      swap(&edit.value, &replaced)
      edit.tag = tag
      return true
    }
    publish(commit)
    withExtendedLifetime(replaced) {}
  }

  /// Takes a value from another side, unless the cell has that edit or a newer one.
  func take(_ value: Value, ifNewer tag: EditTag) {
    take(value) { tag.time > $0.time ? tag : nil }
  }

  /// Calls `handler` with the current edit and each later one, until `subscription` ends.
  func follow(until subscription: Subscription, _ handler: @escaping (Edit<Value>) -> Void) {
    edits { $0 }.start(Sink(subscription, onNext: handler, onEnd: { _ in }))
  }

  /// Disposes `binding` when the cell is abandoned.
  func endWhenAbandoned(_ binding: Subscription) {
    let listener = end.listenForClose { [weak binding] in binding?.dispose() }
    binding.onClose(listener.dispose)
  }
}
