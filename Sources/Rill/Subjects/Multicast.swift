extension SignalSource {
  /// Prepares to share one subscription, with no replay. Nothing starts until it is connected.
  public func publish() -> MulticastConnection<Value, Failure> { multicast(Subject()) }

  /// Prepares to share one subscription through `subject`. Nothing starts until it is connected.
  public func multicast(_ subject: some SubjectProtocol<Value, Failure>) -> MulticastConnection<
    Value, Failure
  > {
    MulticastConnection(signal, through: subject)
  }

  /// Subscribes now, and gives every subscriber all the events so far, then the later ones.
  ///
  /// ```text
  /// source  -a-b-----c-|
  /// joins        ^
  /// gets    -----(ab)c-|
  /// ```
  ///
  /// The source is held until it ends, with or without subscribers.
  public func replay(fileID: StaticString = #fileID, line: UInt = #line) -> Signal<
    Value, Failure
  > { replaying(capacity: .max, fileID: fileID, line: line) }

  /// Subscribes now, and gives every subscriber the last value so far, then the later events.
  ///
  /// ```text
  /// source  -a-b---c-|
  /// joins        ^
  /// gets    -----b-c-|
  /// ```
  ///
  /// The source is held until it ends, with or without subscribers.
  public func replayLast(fileID: StaticString = #fileID, line: UInt = #line) -> Signal<
    Value, Failure
  > { replaying(capacity: 1, fileID: fileID, line: line) }

  /// Subscribes at the first subscriber, and gives every subscriber all the events.
  ///
  /// ```text
  /// first   ^-a-b-----c-|
  /// second        ^
  /// gets    ------(ab)c-|
  /// ```
  ///
  /// The source is then held until it ends, with or without subscribers.
  public func replayLazily(fileID: StaticString = #fileID, line: UInt = #line) -> Signal<
    Value, Failure
  > {
    let connection = multicast(ReplaySubject())
    return Signal(source: { sink in
      connection.signal.start(sink)
      connection.connect(fileID: fileID, line: line)
    })
  }

  func replaying(capacity: Int, fileID: StaticString, line: UInt) -> Signal<
    Value, Failure
  > {
    let connection = multicast(ReplaySubject(capacity: capacity))
    connection.connect(fileID: fileID, line: line)
    return connection.signal
  }
}

extension Signal {
  /// Calls `start` once, on `scheduler`, at the first subscriber, and replays all that it sends.
  public static func startLazily(
    on scheduler: some Scheduler, fileID: StaticString = #fileID, line: UInt = #line,
    _ start: @escaping @Sendable (Subscriber<Value, Failure>) -> Void
  ) -> Self {
    Signal(start).subscribe(on: scheduler).replayLazily(fileID: fileID, line: line)
  }

  /// Schedules `start` now, once, on `scheduler`, and replays all that it sends.
  public static func startEagerly(
    on scheduler: some Scheduler, fileID: StaticString = #fileID, line: UInt = #line,
    _ start: @escaping @Sendable (Subscriber<Value, Failure>) -> Void
  ) -> Self {
    Signal(start).subscribe(on: scheduler).replay(fileID: fileID, line: line)
  }
}
