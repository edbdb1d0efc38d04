extension SignalSource {
  /// Logs each subscription, its values, and its error, completion or disposal.
  ///
  /// ```text
  /// 0.000s query#1 subscribed (App/Search.swift:12)
  /// 1.250s query#1 next rill (App/Search.swift:12)
  /// 3.000s query#1 disposed (App/Search.swift:12)
  /// ```
  ///
  /// All events are passed on unchanged, each after it has been logged.
  ///
  /// - Parameters:
  ///   - name: What the log calls the signal.
  ///   - log: Where to write, if not to ``SignalLog/default``.
  ///   - fileID: The file that entries name as their origin.
  ///   - line: The line that entries name as their origin.
  ///   - format: The text for a value. Use it to shorten values, or to keep secrets out.
  /// - Returns: A signal of the same events.
  public func log(
    _ name: String = "signal", to log: SignalLog? = nil,
    fileID: StaticString = #fileID, line: UInt = #line,
    format: @escaping @Sendable (Value) -> String = { String(describing: $0) }
  ) -> Signal<Value, Failure> {
    signal.writing(to: { [log ?? .default] }, name: name, fileID: fileID, line: line, format)
  }

  /// Gives the signal a name under which it can be logged or drawn later, and is silent until then.
  ///
  /// It acts as `log` for subscriptions that are made while ``SignalLog/includesNamedSignals`` is
  /// on, or inside `SignalTimeline.recordNamedSignals`. Other subscriptions go straight to the
  /// source and pay nothing per event, so names can stay in shipping code.
  public func named(
    _ name: String, fileID: StaticString = #fileID, line: UInt = #line,
    format: @escaping @Sendable (Value) -> String = { String(describing: $0) }
  ) -> Signal<Value, Failure> {
    .deferred { [source = signal] in
      let logs = isAnythingObserved ? SignalLog.ambient.observers.map { $0() } : []
      guard !logs.isEmpty else { return source }
      return source.writing(to: { logs }, name: name, fileID: fileID, line: line, format)
    }
  }
}

extension Signal {
  fileprivate func writing(
    to logs: @escaping @Sendable () -> [SignalLog], name: String, fileID: StaticString, line: UInt,
    _ format: @escaping @Sendable (Value) -> String
  ) -> Signal {
    Signal(source: { sink in
      let writers = logs().map { $0.makeWriter(name: name, fileID: "\(fileID)", line: line) }
      let hasEnded = Locked(false)
      func write(_ kind: SignalLog.Entry.Kind) {
        for writer in writers { writer(kind) }
      }
      func end(with kind: SignalLog.Entry.Kind) {
        if !hasEnded.withLock({ exchange(&$0, with: true) }) { write(kind) }
      }

      write(.subscribed)
      sink.subscription.addCleanUp { end(with: .disposed) }
      start(
        Sink(sink.subscription) { value in
          write(.next(format(value)))
          sink.send(value)
        } onEnd: { failure in
          end(with: failure.map { .error(String(describing: $0)) } ?? .completed)
          sink.finish(failure)
        })
    })
  }
}
