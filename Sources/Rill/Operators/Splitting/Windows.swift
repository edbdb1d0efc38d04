extension SignalSource {
  /// Sends a signal for each run of `count` values, just before the first of them.
  ///
  /// ```text
  /// source          -a-b---c-|
  /// windows(of: 2)  -A-----B-|
  /// A                a-(b|)
  /// B                      c-|
  /// ```
  ///
  /// A window is hot and replays nothing, so subscribe to it as it arrives, as `flatMap` does. An
  /// error or completion goes to the open window, and is then passed on. The source is released
  /// once neither this signal nor the open window has a subscriber.
  public func windows(of count: Int) -> Signal<Signal<Value, Failure>, Failure> {
    require(count > 0, "windows: count must be positive")
    return lift(state: 0) { (filled, value, output: Sink<Value?, Failure>) in
      filled = (filled + 1) % count
      output.send(.some(value))
      if filled == 0 { output.send(nil) }
    }.windowsBetweenNils()
  }

  /// Sends a signal for the values of each `interval`, counted from the first of them.
  ///
  /// ```text
  /// source            -a-b----c-|
  /// windows(for: 3s)  -A------B-|
  /// A                  a-b|
  /// B                         c-|
  /// ```
  ///
  /// A window that reaches `maxCount` completes at once, and none is ever empty. It is hot and
  /// replays nothing, so subscribe to it as it arrives, as `flatMap` does. An error or completion
  /// goes to the open window, and is then passed on.
  public func windows(for interval: Duration, maxCount: Int = .max, on scheduler: some Scheduler)
    -> Signal<Signal<Value, Failure>, Failure>
  {
    require(maxCount > 0, "windows: maxCount must be positive")
    return cut(after: interval, maxCount: maxCount, on: scheduler).windowsBetweenNils()
  }
}

extension Signal {
  func windowsBetweenNils<U>() -> Signal<Signal<U, Failure>, Failure> where Value == U? {
    Signal<Signal<U, Failure>, Failure>(source: { sink in
      let splitter = Splitter(sink.subscription)
      let open = Confined<Subject<U, Failure>?>(nil)
      start(
        Sink(splitter.input) { value in
          defer { splitter.pauseIfFull() }
          guard let value else {
            open.value.take()?.complete()
            return
          }
          if let window = open.value { return window.send(value) }
          let window = Subject<U, Failure>()
          open.value = window
          sink.send(splitter.signal(of: window))
          window.send(value)
        } onEnd: { failure in
          splitter.input.dispose()
          open.value.take()?.finish(failure)
          sink.finish(failure)
        })
    })
  }
}
