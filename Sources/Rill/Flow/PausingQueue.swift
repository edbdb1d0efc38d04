/// A queue that closes its valve when it reaches the valve's limit, and opens it at a quarter of it.
///
/// Every operator that queues has one. The operator's lock or gate guards it, and so the operator
/// wakes the valve, once it has left that.
struct PausingQueue<Element> {
  /// For the source's subscription.
  let valve: Valve
  private let reason: Valve.Reasons
  private let elements = RingBuffer<Element>()

  /// `reason` says what the elements wait for.
  init(waitingFor reason: Valve.Reasons, downstream: Valve?, limit: Int = Valve.defaultLimit) {
    valve = Valve(downstream: downstream, role: .queue)
    valve.limit = limit
    self.reason = reason
    if limit == 0 { valve.close(for: reason) }
  }

  @inline(__always) var count: Int { elements.count }
  @inline(__always) var isEmpty: Bool { elements.count == 0 }

  subscript(offset: Int) -> Element { elements[offset] }

  /// `handedOut` counts those that the consumer has taken in a batch, and has yet to handle.
  @inline(__always) func append(_ element: Element, handedOut: Int = 0) {
    elements.append(element)
    closeIfFull(handedOut: handedOut)
  }

  /// `append`, for a caller that initialises the slot before the queue is used again.
  @inline(__always) func attachLast() -> UnsafeMutablePointer<Element> {
    defer { closeIfFull(handedOut: 0) }
    return elements.attachLast()
  }

  /// The queue must not be empty.
  @inline(__always) func removeFirst() -> Element { elements.removeFirst() }

  /// Hands every element to a consumer whose `batch` is empty.
  func moveAll(to batch: RingBuffer<Element>) { elements.swapContents(with: batch) }

  /// Empties the queue and returns what it held, for release outside a lock.
  func takeAll() -> RingBuffer<Element> { elements.takeAll() }

  /// Opens the valve if there is room again. If it returns true, the caller has to wake the valve.
  @inline(__always) func reopenIfRoom() -> Bool {
    valve.isClosed && elements.count <= valve.limit / 4 && valve.stopClosing(for: reason)
  }

  @inline(__always) private func closeIfFull(handedOut: Int) {
    if elements.count &+ handedOut >= valve.limit { valve.close(for: reason) }
  }
}
