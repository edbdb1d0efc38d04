extension SignalSource {
  /// Gathers values for `interval`, counted from the first of them, and sends them as an array.
  ///
  /// ```text
  /// source           -a-b-----c-|
  /// chunks(for: 3s)  ----[ab]---([c]|)
  /// ```
  ///
  /// A chunk that reaches `maxCount` is sent at once, and none is ever empty. Completion sends what
  /// is left. An error is passed on at once, and discards it.
  public func chunks(for interval: Duration, maxCount: Int = .max, on scheduler: some Scheduler)
    -> Signal<[Value], Failure>
  {
    require(maxCount > 0, "chunks: maxCount must be positive")
    return cut(after: interval, maxCount: maxCount, on: scheduler)
      .lift(state: [Value]()) { chunk, value, output in
        if let value { chunk.append(value) } else { output.send(exchange(&chunk, with: [])) }
      } onCompleted: { chunk, output in
        if !chunk.isEmpty { output.send(chunk) }
      }
  }

  /// The values, with a nil after each run that has lasted `interval` or has reached `maxCount`.
  func cut(after interval: Duration, maxCount: Int, on scheduler: some Scheduler) -> Signal<
    Value?, Failure
  > {
    Signal(source: { [source = signal] sink in
      let junction = Junction(sink.subscription)
      let alarm = Alarm(of: Void.self, after: interval, on: scheduler, in: junction)
      let count = Confined(0)
      let endRun = { (_: Void) in
        count.value = 0
        sink.send(nil)
      }
      let counting: Sink<Value, Failure> = sink.receiving { value in
        count.value += 1
        if count.value == 1 { alarm.set((), ring: endRun) }
        sink.send(.some(value))
        guard count.value == maxCount else { return }
        alarm.cancel()
        endRun(())
      }
      source.start(junction.sink(to: counting))
    })
  }
}
