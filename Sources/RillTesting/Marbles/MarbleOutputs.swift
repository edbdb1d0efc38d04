import Rill

extension TestScheduler {
  /// Subscribes, runs, and returns what happened in the notation of the inputs.
  ///
  /// The diagram starts now and ends with the last event. An event is drawn in the frame that it
  /// falls in. A `subscription` such as `"--^---!"` says when to subscribe and when to dispose.
  public func marbles<Failure>(
    of source: some SignalSource<Character, Failure>, subscription: String = "^",
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> String {
    let events = observe(source, subscription, CallSite(fileID, filePath, line))
    return diagram(of: events ?? [], Legend(error: nil)).text
  }

  /// Subscribes, runs, and draws each value as its symbol in `values`, or as `?` if it has none.
  public func marbles<Value, Failure>(
    of source: some SignalSource<Value, Failure>, values: [Character: Value],
    subscription: String = "^",
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> String {
    let events = observe(source, subscription, CallSite(fileID, filePath, line))
    return diagram(of: events ?? [], Legend(values, error: nil)).text
  }

  /// Subscribes, runs, and fails the test unless the events are exactly those of `marbles`.
  ///
  /// A `#` is `error`, or any error if that is nil. A `subscription` such as `"--^---!"` says when
  /// to subscribe and when to dispose. A failure shows both diagrams, one above the other.
  public func expect<Failure>(
    _ source: some SignalSource<Character, Failure>, toBe marbles: String, error: Failure? = nil,
    subscription: String = "^",
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) {
    expect(source, marbles, Legend(error: error), subscription, CallSite(fileID, filePath, line))
  }

  /// Subscribes, runs, and fails the test unless the events are exactly those of `marbles`, whose
  /// symbols stand for `values`.
  ///
  /// Values that are not `Equatable`, such as tuples, are compared part by part.
  public func expect<Value, Failure>(
    _ source: some SignalSource<Value, Failure>, toBe marbles: String, values: [Character: Value],
    error: Failure? = nil, subscription: String = "^",
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) {
    let site = CallSite(fileID, filePath, line)
    expect(source, marbles, Legend(values, error: error), subscription, site)
  }

  private typealias Timed<Value: Sendable, Failure: Error> = (
    time: Duration, event: Event<Value, Failure>
  )

  private func expect<Value, Failure>(
    _ source: some SignalSource<Value, Failure>, _ marbles: String,
    _ legend: Legend<Value, Failure>, _ subscription: String, _ site: CallSite
  ) {
    let parsed = site.parse(marbles) { diagram throws(MalformedMarbles) in
      (diagram, try legend.entries(diagram))
    }
    guard let (wanted, entries) = parsed, let events = observe(source, subscription, site)
    else { return }

    let alike = zip(entries, events).prefix { entry, actual in
      guard frame * entry.frame == actual.time else { return false }
      return entry.event?.matches(actual.event, .strict)
        ?? (legend.symbol(for: actual.event) == "#" && actual.event.isTerminal)
    }.count
    guard alike < max(entries.count, events.count) else { return }
    let expected = entries.dropFirst(alike).first.map {
      "\($0.event?.summary ?? "an error") at \(frame * $0.frame)"
    }
    let actual = events.dropFirst(alike).first.map { "\($0.event.summary) at \($0.time)" }
    let rows = Diagram.aligned([("expected: ", wanted), ("actual: ", diagram(of: events, legend))])
    site.fail(
      """
      The events differ from the diagram.
      \(rows.joined(separator: "\n"))
      First difference: expected \(expected ?? "nothing more"), got \(actual ?? "nothing more").
      """)
  }

  /// The events, with times that count from now. Nil if `subscription` is malformed.
  private func observe<Value, Failure>(
    _ source: some SignalSource<Value, Failure>, _ subscription: String, _ site: CallSite
  ) -> [Timed<Value, Failure>]? {
    guard let span = site.parse(subscription, Span.init) else { return nil }
    let (origin, events, held) = (now, Locked<[Timed<Value, Failure>]>([]), SerialDisposable())
    let subscribe: @Sendable () -> Void = {
      held.inner = source.subscribeToEvents(
        { event in
          let time = self.now - origin
          events.withLock { $0.append((time, event)) }
        }, fileID: site.fileID, line: site.line)
    }
    if span.start > 0 { schedule(after: frame * span.start, subscribe) }
    if let end = span.end { schedule(after: frame * end) { held.dispose() } }
    if span.start == 0 { subscribe() }
    run(fileID: site.fileID, filePath: site.filePath, line: site.line)
    // A subscription that is still open stays so in the diagram of a tracked input.
    Span.$isTidyingUp.withValue(true) { held.dispose() }
    return events.withLock { $0 }
  }

  private func diagram<Value, Failure>(
    of events: [Timed<Value, Failure>], _ legend: Legend<Value, Failure>
  ) -> Diagram {
    Diagram(
      marks: events.map {
        .init(symbol: legend.symbol(for: $0.event), frame: frameIndex(at: $0.time))
      })
  }
}
