import Rill

/// A signal that notes when it is subscribed to and released. Make one with `track(_:)`.
public struct TrackedSignal<Value: Sendable, Failure: Error>: SignalSource {
  fileprivate typealias Times = (start: Duration, end: Duration?)

  /// The signal that is tracked.
  public let signal: Signal<Value, Failure>

  private let scheduler: TestScheduler
  private let log = Locked<[Times]>([])

  fileprivate init(_ source: Signal<Value, Failure>, on scheduler: TestScheduler, at site: CallSite)
  {
    self.scheduler = scheduler
    signal = Signal { [log, origin = scheduler.now] subscriber in
      let start = scheduler.now - origin
      let index = log.withLock { log in
        log.append((start, nil))
        return log.count - 1
      }
      subscriber.onDispose {
        guard !Span.isTidyingUp else { return }
        let end = scheduler.now - origin
        log.withLock { $0[index].end = end }
      }
      source.forward(to: subscriber, fileID: site.fileID, line: site.line)
    }
  }

  /// A diagram for each subscription so far, such as `"--^---!"`: `^` is when it began, and `!`
  /// when it was released. Time counts from the call of `track(_:)`.
  public var subscriptions: [String] { diagrams.map(\.text) }

  fileprivate var times: [Times] { log.withLock { $0 } }

  fileprivate var diagrams: [Diagram] {
    times.map {
      Span(start: scheduler.frameIndex(at: $0.start), end: $0.end.map(scheduler.frameIndex)).diagram
    }
  }
}

extension TestScheduler {
  /// Passes `source` on unchanged, and notes when it is subscribed to and released.
  public func track<Value, Failure>(
    _ source: some SignalSource<Value, Failure>,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> TrackedSignal<Value, Failure> {
    TrackedSignal(source.signal, on: self, at: CallSite(fileID, filePath, line))
  }

  /// Fails the test unless `input` has had exactly these subscriptions so far, in this order.
  ///
  /// In a diagram such as `"--^---!"`, `^` is when one began and `!` when it was released.
  public func expect<Value, Failure>(
    _ input: TrackedSignal<Value, Failure>, subscriptions: [String],
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) {
    let site = CallSite(fileID, filePath, line)
    let spans = subscriptions.compactMap { site.parse($0, Span.init) }
    guard spans.count == subscriptions.count else { return }
    let times = input.times
    let isAlike = spans.elementsEqual(times) { span, times in
      frame * span.start == times.start && span.end.map { frame * $0 } == times.end
    }
    guard !isAlike else { return }
    func rows(_ label: String, _ diagrams: [Diagram]) -> [(String, Diagram)] {
      diagrams.isEmpty ? [("\(label): none", Diagram())] : diagrams.map { ("\(label): ", $0) }
    }
    let lines = Diagram.aligned(
      rows("expected", spans.map(\.diagram)) + rows("actual", input.diagrams))
    let exact = abridged(times) { "from \($0.start)" + ($0.end.map { " to \($0)" } ?? " on") }
    site.fail(
      """
      The subscriptions differ from the diagrams.
      \(lines.joined(separator: "\n"))
      Actual times: \(exact)
      """)
  }
}

/// The frames in which a subscription begins and ends.
struct Span {
  /// Set while a helper disposes a subscription of its own, which is no part of the test.
  @TaskLocal static var isTidyingUp = false

  let start: Int
  let end: Int?

  var diagram: Diagram {
    Diagram(
      marks: [.init(symbol: "^", frame: start)]
        + (end.map { [.init(symbol: "!", frame: $0)] } ?? []))
  }
}

extension Span {
  init(_ diagram: Diagram) throws(MalformedMarbles) {
    let problem = "a subscription is one ^, and then at most one !"
    for (index, mark) in diagram.marks.enumerated()
    where index > 1 || mark.symbol != ["^", "!"][index] {
      throw mark.malformed(problem)
    }
    guard let first = diagram.marks.first else {
      throw MalformedMarbles(problem: problem, offset: 0)
    }
    self.init(start: first.frame, end: diagram.marks.dropFirst().first?.frame)
  }
}
