extension SignalSource {
  /// Sends a value, on `scheduler`, once `interval` has passed without a newer one.
  ///
  /// ```text
  /// source        -ab----c-d|
  /// debounce(3s)  -----b----(d|)
  /// ```
  ///
  /// Completion sends the waiting value at once. An error is passed on at once, and discards it.
  public func debounce(_ interval: Duration, on scheduler: some Scheduler) -> Signal<Value, Failure>
  {
    Signal(source: { [source = signal] sink in
      let junction = Junction(sink.subscription)
      let alarm = Alarm(of: Value.self, after: interval, on: scheduler, in: junction)
      // Were the source to hold the gate, its thread could be left to do the timer's sending.
      source.start(
        junction.sinkOutsideGate { value in
          alarm.set(value, ring: sink.send)
        } onEnd: { failure in
          if let last = alarm.cancel(), failure == nil { sink.send(last) }
          sink.finish(failure)
        })
    })
  }
}
