/// An object that can be in one `LinkedList`. Whatever guards the list guards these fields.
@usableFromInline
class Link {
  @usableFromInline @exclusivity(unchecked) final var next: Unmanaged<Link>?
  @usableFromInline @exclusivity(unchecked) final var previous: Unmanaged<Link>?

  @inlinable init() {}
}

/// An ordered list that adds and removes in constant time, without allocating.
///
/// The unmanaged references are safe because the list holds one retain on each member, from
/// `append` until `remove`, and only ever holds `Node`s. They let a walk go without reference
/// counting (workload `fan-out`), and a long list be freed without recursion.
@usableFromInline
struct LinkedList<Node: Link>: ~Copyable {
  @usableFromInline var head: Unmanaged<Link>?
  @usableFromInline var tail: Unmanaged<Link>?

  @inlinable init() {}

  @inlinable deinit {
    var cursor = head
    while let member = cursor?.takeRetainedValue() {
      cursor = member.next
      (member.previous, member.next) = (nil, nil)
    }
  }

  @inlinable var isEmpty: Bool { head == nil }

  @inlinable mutating func append(_ node: Node) {
    let member = Unmanaged<Link>.passRetained(node)
    node.previous = tail
    if let tail { tail._withUnsafeGuaranteedRef { $0.next = member } } else { head = member }
    tail = member
  }

  /// Does nothing if `node` is in no list. The caller's reference keeps it from being freed here.
  @inlinable mutating func remove(_ node: Node) {
    let member = Unmanaged<Link>.passUnretained(node)
    let (previous, next) = (node.previous, node.next)
    guard previous != nil || head?.toOpaque() == member.toOpaque() else { return }
    if let previous { previous._withUnsafeGuaranteedRef { $0.next = next } } else { head = next }
    if let next {
      next._withUnsafeGuaranteedRef { $0.previous = previous }
    } else {
      tail = previous
    }
    (node.previous, node.next) = (nil, nil)
    member.release()
  }

  @inlinable mutating func popFirst() -> Node? {
    guard let head else { return nil }
    let node = unsafeDowncast(head.takeUnretainedValue(), to: Node.self)
    remove(node)
    return node
  }

  /// Visits members in order while `body` returns true. The list must not change meanwhile.
  @inlinable @inline(__always) @discardableResult
  func allSatisfy(_ body: (Node) -> Bool) -> Bool {
    var cursor = head
    while let member = cursor {
      let node = Unmanaged<Node>.fromOpaque(member.toOpaque())
      guard node._withUnsafeGuaranteedRef(body) else { return false }
      cursor = member._withUnsafeGuaranteedRef { $0.next }
    }
    return true
  }
}
