import Synchronization

/// One value that a property has had.
///
/// It is written only while nothing else holds it, so whoever holds it may read it with no lock.
class Version: @unchecked Sendable {
  /// Tells it from the property's other versions. Equal stamps mean that nothing has changed.
  @exclusivity(unchecked) final var stamp: Int64 = 0
  /// Set while `modify` works on the value, which the graph already knows of.
  final let isBeingWritten = Atomic<Bool>(false)
  /// What links know the edit by: those of the whole value, and those of a field.
  final var tags = (whole: EditTag(), part: EditTag())

  func send(to stage: Stage) {}
}

/// A version with its type.
final class Stored<Value>: Version, @unchecked Sendable {  // Safe: as a `Version` is.
  @exclusivity(unchecked) var value: Value

  init(_ value: __owned Value) { self.value = value }

  override func send(to stage: Stage) { OpaqueValue.lend(value) { stage.send($0) } }
}

extension Version {
  /// The cast is safe because a node makes only versions of its property's type.
  @inline(__always) final func value<Value>(as _: Value.Type) -> Value {
    Unmanaged<Stored<Value>>.fromOpaque(Unmanaged.passUnretained(self).toOpaque())
      ._withUnsafeGuaranteedRef { $0.value }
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

  /// Sends a `PropertyEvent` to each `Follower`.
  final var broadcaster: Broadcaster {
    madeBroadcaster.load() ?? madeBroadcaster.storeIfNil(Broadcaster(of: PropertyEvent.self))
  }

  final var notifier: Notifier { madeNotifier.load() ?? madeNotifier.storeIfNil(Notifier()) }

  final let isCell: Bool
  @exclusivity(unchecked) final var dependents = LinkedList<Edge>()
  /// It can never change again.
  @exclusivity(unchecked) final var isConstant = false
  /// The run of a closure that read it last, and the place of that read.
  @exclusivity(unchecked) final var lastRead: (run: Int64, index: Int) = (0, 0)

  private final let madeBroadcaster = AtomicLazyReference<Broadcaster>()
  private final let madeNotifier = AtomicLazyReference<Notifier>()

  init(isCell: Bool) { self.isCell = isCell }

  /// Its version in `view`, unless that may be out of date.
  func settledVersion(in view: View) -> Version? { nil }

  /// Whether `settledVersion` has this stamp.
  func hasSettled(at stamp: Int64, in view: View) -> Bool { false }

  /// Lets go of the subscribers, and of those to come, without an event.
  final func abandonSubscribers() { madeBroadcaster.load()?.abandon() }
}

/// Says that `dependent` has read `input`. It is in the input's list while its memo lives.
final class Edge: ListNode {
  let input: Node
  /// The property that `input` belongs to. A derivation leaves the graph when that is freed.
  let owner: AnyObject?
  let dependent: Derivation
  /// The version that was read.
  @exclusivity(unchecked) var stamp: Int64 = -1

  init(from input: Node, of owner: AnyObject?, to dependent: Derivation) {
    (self.input, self.owner, self.dependent) = (input, owner, dependent)
  }
}

/// A derivation's result, and the versions that it was computed from, in the order they were read.
///
/// The graph's lock guards it. It must not be freed under that lock.
final class Memo {
  @exclusivity(unchecked) private(set) var edges: ContiguousArray<Edge> = []
  /// Nil until the closure has run.
  @exclusivity(unchecked) var version: Version?
  /// The inputs before this one are constant.
  private var firstVariable = 0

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
    input.dependents.append(edge)
  }

  var hasOnlyConstantInputs: Bool {
    while firstVariable < edges.count && edges[firstVariable].input.isConstant { firstVariable += 1 }
    return firstVariable == edges.count
  }
}
