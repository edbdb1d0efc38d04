import Rill

/// The things that a scenario has named so far.
struct Graph {
  enum Thing {
    case signal(Stream)
    /// A subject or a channel terminal. Subscribers go through the signal, which may count them.
    case receiver(any EventReceiver<Int, Code>, Stream)
    case connection(MulticastConnection<Int, Code>)
    case channel(Channel<Int, Code>)
    case command(Command<Int, Int, Code>)
    case sequence(Seq<Int>)
    case subscription(any Disposable)
  }

  /// A chain takes stack in proportion to its length.
  static let sizeLimit = 1000

  let ledger = Ledger()
  private var things: [String: Thing] = [:]

  mutating func define(_ id: String, as thing: Thing) throws(Problem) {
    guard things[id] == nil else { throw Problem("'\(id)' is defined twice") }
    guard things.count < Self.sizeLimit else {
      throw Problem("a scenario may define at most \(Self.sizeLimit) names")
    }
    things[id] = thing
  }

  mutating func add(_ node: Node) throws(Problem) {
    let thing =
      if let source = try source(node) {
        source
      } else if let shared = try shared(node) {
        shared
      } else if let sequence = try sequence(from: node) {
        Thing.sequence(sequence)
      } else if let signal = try operation(node) {
        Thing.signal(signal)
      } else {
        throw Problem("unknown op")
      }
    try define(node.id, as: thing)
  }

  func disposeSubscriptions() {
    for case .subscription(let subscription) in things.values { subscription.dispose() }
  }

  // MARK: Looking up

  func signal(_ id: String) throws(Problem) -> Stream {
    let signal: Stream = try find(id, "a signal") { thing in
      switch thing {
      case .signal(let signal), .receiver(_, let signal): signal
      case .connection(let connection): connection.signal
      default: nil
      }
    }
    return .deferred { [ledger] in ledger.spend() ? signal : .never }
  }

  func receiver(_ id: String) throws(Problem) -> any EventReceiver<Int, Code> {
    try find(id, "a subject or a channel terminal") {
      if case .receiver(let receiver, _) = $0 { receiver } else { nil }
    }
  }

  func connection(_ id: String) throws(Problem) -> MulticastConnection<Int, Code> {
    try find(id, "a connection") { if case .connection(let found) = $0 { found } else { nil } }
  }

  func channel(_ id: String) throws(Problem) -> Channel<Int, Code> {
    try find(id, "a channel") { if case .channel(let found) = $0 { found } else { nil } }
  }

  func command(_ id: String) throws(Problem) -> Command<Int, Int, Code> {
    try find(id, "a command") { if case .command(let found) = $0 { found } else { nil } }
  }

  func sequence(_ id: String) throws(Problem) -> Seq<Int> {
    try find(id, "a sequence") { if case .sequence(let found) = $0 { found } else { nil } }
  }

  func subscription(_ id: String) throws(Problem) -> any Disposable {
    try find(id, "a subscription") { if case .subscription(let found) = $0 { found } else { nil } }
  }

  private func find<Found>(_ id: String, _ kind: String, _ match: (Thing) -> Found?)
    throws(Problem) -> Found
  {
    guard let thing = things[id] else { throw Problem("'\(id)' has not been defined") }
    guard let found = match(thing) else { throw Problem("'\(id)' is not \(kind)") }
    return found
  }
}
