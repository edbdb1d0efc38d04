/// Records several signals, and draws them on one time axis as text or as SVG.
///
/// ```text
/// seconds  0    1      2    3
/// keys     ^----(a b)--c----|
/// typed    ^-----------abc--!
/// ```
///
/// Each subscription gets a row. `^` is its start, `|` completion, `#` an error, `!` disposal, and
/// `>` means that it goes on. Parentheses hold what happened at one time. The axis is to scale
/// where there is room, and is stretched where there is not, so every time on it is labelled.
///
/// It keeps all that it records, as text. It is safe from any thread.
public final class SignalTimeline: Sendable, CustomStringConvertible {
  /// Writes to this timeline. `signal.log("name", to: timeline.log)` records a signal in the
  /// middle of a chain, without subscribing to it.
  public let log: SignalLog

  private let recorded = Locked<[SignalLog.Entry]>([])
  private let resolution: Duration
  private let rowOrder: [String]

  /// Creates an empty timeline whose time zero is now.
  ///
  /// - Parameters:
  ///   - scheduler: Tells the time. Nothing is scheduled on it.
  ///   - resolution: Drawings round times to a multiple of this. It must be positive.
  ///   - rowOrder: The names to draw first. Others follow in the order they were subscribed to.
  public init(
    timedBy scheduler: some Scheduler = .main, resolution: Duration = .milliseconds(1),
    rowOrder: [String] = []
  ) {
    require(resolution > .zero, "SignalTimeline: resolution must be positive")
    self.resolution = resolution
    self.rowOrder = rowOrder
    log = SignalLog(timedBy: scheduler) { [recorded] entry in
      recorded.withLock { $0.append(entry) }
    }
  }

  /// All that has been recorded so far, in order, with exact times.
  public var entries: [SignalLog.Entry] { recorded.withLock { $0 } }

  /// Subscribes to `source`, and records it in a row called `name`.
  @discardableResult
  public func record<Source: SignalSource>(
    _ source: Source, as name: String, fileID: StaticString = #fileID, line: UInt = #line,
    format: @escaping @Sendable (Source.Value) -> String = { String(describing: $0) }
  ) -> any Disposable {
    source.log(name, to: log, fileID: fileID, line: line, format: format)
      .subscribeToEvents({ _ in }, fileID: fileID, line: line)
  }

  /// Records the named signals that `body` subscribes to, for as long as those subscriptions last.
  public func recordNamedSignals<Result, Failure: Error>(
    in body: () throws(Failure) -> Result
  ) throws(Failure) -> Result {
    try SignalLog.ambient.withObserver({ [log] in log }, body)
  }

  /// Records the named signals that `body`, and the tasks it starts, subscribe to while it runs.
  public nonisolated(nonsending) func recordNamedSignals<Result, Failure: Error>(
    in body: nonisolated(nonsending) () async throws(Failure) -> Result
  ) async throws(Failure) -> Result {
    try await SignalLog.ambient.withObserver({ [log] in log }, body)
  }

  /// The drawing as text for a terminal, with no final newline.
  ///
  /// What does not fit in `width` columns, which must be positive, goes on in further blocks. A
  /// value is never cut, and is quoted if it could be taken for part of the drawing.
  public func text(width: Int = 80) -> String {
    require(width > 0, "text: width must be positive")
    return TimelineText(chart: chart).draw(width: width)
  }

  /// The drawing as a self-contained SVG document. Equal values have equal colours.
  public func svg(title: String? = nil) -> String { TimelineSVG(chart: chart, title: title).draw() }

  /// The drawing as text, 80 columns wide.
  public var description: String { text() }

  private var chart: TimelineChart {
    TimelineChart(entries, resolution: resolution, rowOrder: rowOrder)
  }
}
