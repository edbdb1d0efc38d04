import Synchronization

/// A value that a property has held, and where it came from.
@usableFromInline
struct Edit<Value: Sendable>: Sendable {
  @usableFromInline var value: Value
  /// How many edits the property had before this one.
  @usableFromInline var version = 0
  @usableFromInline var tag = EditTag()

  @inlinable init(_ value: Value) { self.value = value }
}

/// The inside of a property that stores its value.
///
/// Subscriptions and derived properties hold this, and not whoever writes to it. The writer calls
/// `abandon` when it is freed.
@usableFromInline
final class Cell<Value: Sendable>: @unchecked Sendable {  // Safe: the gate's lock guards the vars.
  /// An edit that `value` reads back already, and that has to be passed to `publish`.
  @usableFromInline typealias Commit = (edit: Edit<Value>, turn: Gate.Turn)

  @usableFromInline let broadcaster = Broadcaster<Edit<Value>, Never>(capacity: 1)
  @usableFromInline let notifier = ChangeNotifier()
  /// The thread that is inside the closure of `modify`, or zero.
  @usableFromInline let modifier = Atomic<UInt>(0)
  /// Subscriptions that the closure of `modify` ended. They need the lock to leave.
  @usableFromInline @exclusivity(unchecked) var leaving: [Subscription] = []
  /// This cell's name among linked ones, or zero if it has never been linked.
  @usableFromInline @exclusivity(unchecked) var side = 0
  @exclusivity(unchecked) private var bindings: Subscription?

  @inlinable init(_ initial: Value) { broadcaster.commit(Edit(initial)) }

  // MARK: Reading

  /// The last edit that was committed. Reading it takes part in Observation.
  @inlinable var current: Edit<Value> {
    refuseReentry()
    notifier.willRead()
    let edit = broadcaster.latest!
    ReadLog.active?.add { [self, version = edit.version] in broadcaster.latest!.version != version }
    return edit
  }

  @inlinable var signal: Signal<Value, Never> { edits { $0.value } }

  /// A part of the current edit, and of each later one.
  @inlinable @inline(__always)
  func edits<Part>(_ part: @escaping @Sendable (Edit<Value>) -> Part) -> Signal<Part, Never> {
    Signal(source: { [self] sink in
      refuseReentry()
      let input = Subscription(valve: sink.subscription.valve)
      sink.subscription.onClose { [self] in
        if isInsideModify { leaving.append(input) } else { input.dispose() }
      }
      broadcaster.signal.start(Sink(input, onNext: { sink.send(part($0)) }, onEnd: { _ in }))
    })
  }

  // MARK: Writing

  @inlinable @inline(__always) func set(_ value: Value) {
    var replaced = value
    publish(commit { swap(&$0, &replaced) })
    withExtendedLifetime(replaced) {}
  }

  @inlinable func modify<Result, Failure>(
    _ change: (inout Value) throws(Failure) -> Result
  ) throws(Failure) -> Result {
    var outcome: Swift.Result<Result, Failure>?
    var ended: [Subscription] = []
    let commit = commit { value in
      modifier.store(CurrentThread.id, ordering: .relaxed)
      do throws(Failure) { outcome = .success(try change(&value)) } catch {
        outcome = .failure(error)
      }
      modifier.store(0, ordering: .relaxed)
      swap(&ended, &leaving)
    }
    for subscription in ended { subscription.dispose() }
    publish(commit)
    return try outcome!.get()
  }

  /// Makes an edit of this cell's own. It reaches no user code but `change`.
  @inlinable @inline(__always) func commit(_ change: (inout Value) -> Void) -> Commit? {
    revise { edit in
      change(&edit.value)
      if side != 0 { edit.tag = EditTag(origin: side) }
      return true
    }
  }

  /// Lets `change` work on the current edit, under the lock. It returns whether it made a new one.
  @inlinable @inline(__always) func revise(_ change: (inout Edit<Value>) -> Bool) -> Commit? {
    refuseReentry()
    return broadcaster.reviseLatest { edit in
      guard change(&edit) else { return false }
      edit.version &+= 1
      return true
    }
  }

  /// Tells observers and subscribers of a commit. Call it with no lock held.
  @inlinable @inline(__always) func publish(_ commit: Commit?) {
    guard let commit else { return }
    notifier.didWrite()
    broadcaster.gate.take(commit.turn) { broadcaster.deliver(commit.edit) }
  }

  // MARK: Ending

  /// Closes when the cell is abandoned. What writes to the cell from afar depends on it.
  var end: Subscription {
    refuseReentry()
    return broadcaster.gate.lock.withLock {
      if bindings == nil { bindings = Subscription() }
      return bindings!
    }
  }

  @usableFromInline func abandon() {
    broadcaster.abandon()
    broadcaster.gate.lock.withLock { bindings }?.dispose()
  }

  @inlinable @inline(__always) var isInsideModify: Bool {
    let thread = modifier.load(ordering: .relaxed)
    return thread != 0 && thread == CurrentThread.id
  }

  @inlinable @inline(__always) func refuseReentry() {
    // Not `precondition`, whose message an optimised build drops.
    if isInsideModify {
      fatalError("modify: change must not use the property itself; use the value it is given")
    }
  }
}

extension Broadcaster {
  /// Changes the one value that is kept, in place. If `change` returns true, the caller has to
  /// `take` the turn and `deliver` the value.
  @inlinable @inline(__always)
  func reviseLatest(_ change: (inout Value) -> Bool) -> (Value, Gate.Turn)? {
    gate.lock.withLock {
      guard change(&history.slots[history.head]!) else { return nil }
      let value = history.slots[history.head]!
      return (value, gate.claim() ? .now : .queued(gate.enqueue { self.deliver(value) }))
    }
  }
}
