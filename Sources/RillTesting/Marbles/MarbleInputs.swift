import Rill

extension TestScheduler {
  /// A signal that plays `marbles` for each subscriber, counting from when it subscribes.
  ///
  /// | symbol | meaning |
  /// |---|---|
  /// | `-` | nothing happens |
  /// | vertical bar | completion |
  /// | `#` | an error |
  /// | `(ab)` | events at the same time, in one frame |
  /// | any other | a value |
  ///
  /// Each takes one ``frame``, which is a second unless you chose otherwise. A malformed string
  /// fails the test, with the position of the mistake.
  public func cold(
    _ marbles: String,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Character, Never> {
    cold(marbles, Legend(error: nil), CallSite(fileID, filePath, line))
  }

  /// A cold signal in which `#` is `error`.
  public func cold<Failure>(
    _ marbles: String, error: Failure,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Character, Failure> {
    cold(marbles, Legend(error: error), CallSite(fileID, filePath, line))
  }

  /// A cold signal whose symbols stand for `values`.
  public func cold<Value>(
    _ marbles: String, values: [Character: Value],
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Value, Never> {
    cold(marbles, Legend(values, error: nil), CallSite(fileID, filePath, line))
  }

  /// A cold signal whose symbols stand for `values`, and in which `#` is `error`.
  public func cold<Value, Failure>(
    _ marbles: String, values: [Character: Value], error: Failure,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Value, Failure> {
    cold(marbles, Legend(values, error: error), CallSite(fileID, filePath, line))
  }

  /// A signal that plays `marbles` once, counting from now, whether or not anybody listens.
  ///
  /// The notation is that of ``cold(_:fileID:filePath:line:)``. A `^` marks the present: what
  /// comes before it has been missed. A subscriber that comes after the end gets it at once.
  public func hot(
    _ marbles: String,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Character, Never> {
    hot(marbles, Legend(error: nil), CallSite(fileID, filePath, line))
  }

  /// A hot signal in which `#` is `error`.
  public func hot<Failure>(
    _ marbles: String, error: Failure,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Character, Failure> {
    hot(marbles, Legend(error: error), CallSite(fileID, filePath, line))
  }

  /// A hot signal whose symbols stand for `values`.
  public func hot<Value>(
    _ marbles: String, values: [Character: Value],
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Value, Never> {
    hot(marbles, Legend(values, error: nil), CallSite(fileID, filePath, line))
  }

  /// A hot signal whose symbols stand for `values`, and in which `#` is `error`.
  public func hot<Value, Failure>(
    _ marbles: String, values: [Character: Value], error: Failure,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line
  ) -> Signal<Value, Failure> {
    hot(marbles, Legend(values, error: error), CallSite(fileID, filePath, line))
  }

  private func cold<Value, Failure>(
    _ marbles: String, _ legend: Legend<Value, Failure>, _ site: CallSite
  ) -> Signal<Value, Failure> {
    let entries = script(marbles, legend, isHot: false, site)
    return Signal { subscriber in
      let work = CompoundDisposable(self.play(entries, to: subscriber))
      subscriber.onDispose { work.dispose() }
    }
  }

  private func hot<Value, Failure>(
    _ marbles: String, _ legend: Legend<Value, Failure>, _ site: CallSite
  ) -> Signal<Value, Failure> {
    let subject = Subject<Value, Failure>()
    play(script(marbles, legend, isHot: true, site), to: subject)
    return subject.signal
  }

  private func script<Value, Failure>(
    _ marbles: String, _ legend: Legend<Value, Failure>, isHot: Bool, _ site: CallSite
  ) -> [Legend<Value, Failure>.Entry] {
    site.parse(marbles) { diagram throws(MalformedMarbles) in
      try legend.input(diagram, isHot: isHot)
    } ?? []
  }

  @discardableResult private func play<Value, Failure>(
    _ entries: [Legend<Value, Failure>.Entry], to receiver: some EventReceiver<Value, Failure>
  ) -> [any Disposable] {
    var work: [any Disposable] = []
    for case (let index, let event?) in entries {
      if index < 0 {
        receiver.receive(event)
      } else {
        work.append(schedule(after: frame * index) { receiver.receive(event) })
      }
    }
    return work
  }
}
