import Synchronization

/// One value that a property has had.
///
/// Safe to share: it is written only while nothing else holds it, so whoever holds it may read it
/// with no lock.
class Version: @unchecked Sendable {
  /// Tells it from the property's other versions. Equal stamps mean that nothing has changed.
  @exclusivity(unchecked) final var stamp: Int64 = 0
  /// Set while `modify` works on the value, which the graph already knows of.
  final let isBeingWritten = Atomic<Bool>(false)
  /// What links know the edit by: those of the whole value, and those of a field.
  final var tags = (whole: EditTag(), part: EditTag())
  /// The value holds no references, so it does no harm to keep it, or to free it under a lock.
  final let isPlain: Bool
  /// ThreadSanitizer cannot see the order that reference counts give, but it sees this atomic's.
  private final let handover = Atomic<Bool>(false)

  init(isPlain: Bool) { self.isPlain = isPlain }

  /// Whether nothing else holds `version`, so that it may be written, after all that has read it.
  @inline(__always) static func isUnshared(_ version: inout Version) -> Bool {
    guard isKnownUniquelyReferenced(&version) else { return false }
    atomicMemoryFence(ordering: .acquiring)
    _ = version.handover.load(ordering: .acquiring)
    return true
  }

  /// Call after reading `stamp` or `tags` with no lock held.
  @inline(__always) final func finishReading() { handover.store(true, ordering: .releasing) }

  func send(to stage: Stage) {}

  /// For the owner of its gate.
  func deliver(to broadcaster: Broadcaster) {}

  func copy() -> Version { self }
}

/// A version with its type.
final class Stored<Value>: Version, @unchecked Sendable {  // Safe: as a `Version` is.
  @exclusivity(unchecked) var value: Value

  init(_ value: __owned Value) {
    self.value = value
    super.init(isPlain: _isPOD(Value.self))
  }

  override func send(to stage: Stage) { stage.send(typed: value) }

  override func deliver(to broadcaster: Broadcaster) { broadcaster.deliver(typed: value) }

  override func copy() -> Version { Stored(value) }
}

extension Version {
  @_transparent final func value<Value>(as _: Value.Type) -> Value {
    withStored { (stored: Stored<Value>) in stored.value }
  }

  /// The cast is safe because a node makes only versions of its property's type.
  @_transparent final func withStored<Value, Result>(_ body: (Stored<Value>) -> Result) -> Result {
    Unmanaged<Stored<Value>>.fromOpaque(Unmanaged.passUnretained(self).toOpaque())
      .lend(body)
  }
}

/// A property in the graph: a `Cell`, which stores its value, or a `Derivation`.
///
/// Safe to share: the graph's lock guards the mutable fields.
class Node: @unchecked Sendable {
  /// A node has a value in each of two views. They differ only while edits wait to be delivered.
  enum View {
    /// With every write that has been made. This is what `value` reads.
    case newest
    /// With the edits that have been delivered, or are being. This is what subscribers get.
    case delivered
  }

  /// A node's version in one view. It is plain data, so that a walk counts no references.
  ///
  /// The reference is safe because the node holds the version for as long as it is settled on it.
  struct Settled {
    /// The version may be out of date.
    static var stale: Settled { Settled(stamp: -1, version: nil) }

    let stamp: Int64
    let version: Unmanaged<Version>?

    var isStale: Bool { version == nil }
  }

  final let isCell: Bool
  @exclusivity(unchecked) final var settledNewest = Settled.stale
  @exclusivity(unchecked) final var settledDelivered = Settled.stale
  @exclusivity(unchecked) final var dependents = LinkedList<Edge>()
  /// It can never change again.
  @exclusivity(unchecked) final var isConstant = false
  /// The run of a closure that read it last, and the place of that read.
  @exclusivity(unchecked) final var lastRead: (run: Int64, index: Int) = (0, 0)

  /// It is made at the first read. Safe: it is set once, and holds a retain until `deinit`.
  private final let madeNotifier = Atomic<Unmanaged<Notifier>?>(nil)

  init(isCell: Bool) { self.isCell = isCell }

  deinit { madeNotifier.load(ordering: .acquiring)?.release() }

  @inline(__always) final func withNotifier<Result>(_ body: (Notifier) -> Result) -> Result {
    (madeNotifier.load(ordering: .acquiring) ?? makeNotifier()).lend(body)
  }

  @inline(__always) final func settled(in view: View) -> Settled {
    view == .newest ? settledNewest : settledDelivered
  }

  private final func makeNotifier() -> Unmanaged<Notifier> {
    let made = Unmanaged.passRetained(Notifier())
    let first = madeNotifier.compareExchange(
      expected: nil, desired: made, ordering: .acquiringAndReleasing)
    if !first.exchanged { made.release() }
    return first.original ?? made
  }
}

extension Node.Settled {
  @inline(__always) init(on version: Version) {
    self.init(stamp: version.stamp, version: .passUnretained(version))
  }
}

/// Says that `dependent` has read `input`. It is in the input's list while its memo lives.
final class Edge: ListNode {
  let input: Node
  /// The property that `input` belongs to. A derivation leaves the graph when that is freed.
  let owner: AnyObject?
  let dependent: Derivation

  init(from input: Node, of owner: AnyObject?, to dependent: Derivation) {
    (self.input, self.owner, self.dependent) = (input, owner, dependent)
  }
}

/// A derivation's result, and the versions that it was computed from, in the order they were read.
///
/// The graph's lock guards it. It must not be freed under that lock.
final class Memo {
  /// An input, and the stamp of the version that was read. The reference is safe: an edge holds it.
  typealias Read = (input: Unmanaged<Node>, stamp: Int64)

  let reads = RingBuffer<Read>()
  /// Nil until the closure has run.
  @exclusivity(unchecked) var version: Version?
  private var edges: [Edge] = []
  /// The inputs before this one are constant.
  @exclusivity(unchecked) private var firstVariable = 0

  init() {}

  /// A memo with no result, for the first `count` inputs of another.
  init(like other: Memo, count: Int) {
    for edge in other.edges.prefix(count) { add(edge.input, of: edge.owner, to: edge.dependent) }
  }

  deinit {
    guard !edges.isEmpty else { return }
    Graph.shared.lock.withLock { for edge in edges { edge.input.dependents.remove(edge) } }
  }

  func add(_ input: Node, of owner: AnyObject?, to dependent: Derivation) {
    let edge = Edge(from: input, of: owner, to: dependent)
    edges.append(edge)
    reads.append((.passUnretained(input), -1))
    input.dependents.append(edge)
  }

  @inline(__always) var hasOnlyConstantInputs: Bool {
    while firstVariable < reads.count, reads[firstVariable].input.lend({ $0.isConstant }) {
      firstVariable += 1
    }
    return firstVariable == reads.count
  }
}
