/// One position in a `Seq`: work that stands for all the elements from here on, until it settles
/// into the first of them and the next position.
///
/// Safe to share: `latch` guards the fields until it settles, and they are constant afterwards.
/// Whoever holds the only reference needs no latch. Work moves from node to node and is never
/// copied, so its closure has one caller at a time and may keep state.
@usableFromInline
final class SeqNode<Element: Sendable>: @unchecked Sendable {
  @usableFromInline
  enum Pending {
    /// Each call gives one element. It is not called again after nil.
    case elements(() -> Element?)
    /// Each call gives a run of elements. Readers step into it, so nesting costs no stack.
    case parts(() -> BindStep<SeqNode?>)
    /// All of the first, then all of the second.
    case joined(SeqNode?, SeqNode?)
  }

  @usableFromInline let latch: Latch
  @usableFromInline @exclusivity(unchecked) var next: SeqNode?
  @usableFromInline @exclusivity(unchecked) var work: Pending?
  /// Nil in a settled node means the end.
  @usableFromInline @exclusivity(unchecked) var head: Element?

  @inlinable init(_ work: Pending?) {
    latch = Latch()
    self.work = work
  }

  @inlinable init(head: Element, next: SeqNode?) {
    latch = Latch(isSettled: true)
    self.head = .some(head)
    self.next = next
  }

  /// Both the nodes that follow and the work can lead on to any number of other nodes.
  @inlinable deinit {
    if work != nil { releaseWork() }
    while isKnownUniquelyReferenced(&next) { next = next?.next.take() }
  }

  @usableFromInline func releaseWork() { FlatRelease.release(&work) }

  @inlinable static func join(_ first: SeqNode?, _ second: SeqNode?) -> SeqNode? {
    guard let first else { return second }
    guard let second else { return first }
    return SeqNode(.joined(first, second))
  }

  /// Computes `head` and `next`, unless that has been done.
  @inlinable func settle(patience: Int = Seq<Element>.Iterator.initialPatience) {
    if !latch.isSettled && latch.claim() { settleClaimed(patience: patience) }
  }

  /// Returns the two runs that a shared node consists of, or nil once it has settled.
  @inlinable func open() -> (first: SeqNode?, second: SeqNode?)? {
    guard latch.claim() else { return nil }
    switch work {
    case .joined(let first, let second):
      latch.release(settling: false)
      return (first, second)
    case .parts(let nextPart):
      var halves: (first: SeqNode?, second: SeqNode?)?
      while halves == nil {
        switch nextPart() {
        case .next(nil): continue
        case .next(let part): halves = (part, SeqNode(work))
        case .last(let part): halves = (part, nil)
        case .stop: halves = (nil, nil)
        }
      }
      work = .joined(halves?.first, halves?.second)
      // What the closure captured may have a `deinit` that reads this node.
      withExtendedLifetime(nextPart) { latch.release(settling: false) }
      return halves
    case .elements, nil:
      settleClaimed(patience: Seq<Element>.Iterator.initialPatience)
      return nil
    }
  }

  @inlinable func settleClaimed(patience: Int) {
    var reader = Seq<Element>.Iterator(SeqNode(work.take()))
    head = reader.next(patience: patience)
    next = reader.remainder
    latch.release(settling: true)
  }
}
