/// What `buffer(size:whenFull:)` does with a value that does not fit.
public enum OverflowPolicy<Failure: Error>: Sendable {
  /// Drops the value that has waited longest, to make room.
  case dropOldest
  /// Drops the value that has just come.
  case dropNewest
  /// Fails with this error, and releases the source.
  case fail(Failure)
}

extension SignalSource {
  /// Holds up to `size` values while downstream is paused, and never pauses the source.
  ///
  /// ```text
  /// source      -a-b-c-d---e|
  /// downstream    (paused)
  /// dropOldest  -a-------(cd)e|   with a size of 2
  /// dropNewest  -a-------(bc)e|
  /// ```
  ///
  /// Values pass straight through while downstream has room; a hop has room for a few hundred.
  /// Completion waits behind the values that are held. An error is passed on at once.
  public func buffer(size: Int, whenFull policy: OverflowPolicy<Failure>) -> Signal<Value, Failure>
  {
    require(size >= 0, "buffer: size must not be negative")
    return buffering(size, policy, errorWaits: false)
  }

  func buffering(_ size: Int, _ policy: OverflowPolicy<Failure>, errorWaits: Bool)
    -> Signal<Value, Failure>
  {
    Signal(source: { [source = signal] sink in
      let buffer = OverflowBuffer(sink, size: size, policy: policy)
      source.start(
        buffer.junction.sink(for: buffer.input) { value in
          buffer.add(value)
        } onEnd: { failure in
          if failure == nil || errorWaits {
            buffer.end(failure)
          } else {
            buffer.output.finish(failure)
          }
        })
    })
  }
}

/// One subscription of `buffer(size:whenFull:)`. Its state belongs to the junction's gate.
private final class OverflowBuffer<Value: Sendable, Failure: Error> {
  let junction: Junction
  let valve: Valve
  let input: Child
  var output: Sink<Value, Failure>
  var hasOwnThread = false
  let size: Int
  let policy: OverflowPolicy<Failure>
  let held = RingBuffer<Value>()
  var ending: Failure??
  var isAwaitingRoom = false

  init(_ output: Sink<Value, Failure>, size: Int, policy: OverflowPolicy<Failure>) {
    junction = Junction(output.subscription)
    valve = Valve(downstream: junction.gate, heeding: [], role: .buffer)
    input = junction.makeInput(valve: valve)
    self.output = output
    self.size = size
    self.policy = policy
  }

  /// A time slice that is over is no reason to drop anything.
  var hasRoom: Bool { output.subscription.valve?.blocker(for: .full) == nil }

  func add(_ value: Value) {
    if !hasOwnThread && valve.isMarked(.mustNotBlock) {
      (output, hasOwnThread) = (output.hopping(to: .serial()), true)
    }
    // Word that there is room may still be on its way, and nothing should be dropped for that.
    if !held.isEmpty { flush() }
    if held.isEmpty && hasRoom { return output.send(value) }
    if held.count == size {
      if case .fail(let error) = policy {
        // On its own thread the error waits behind a slow step, and the source must not.
        input.dispose()
        return output.finish(error)
      }
      guard case .dropOldest = policy, held.popFirst() != nil else { return }
    }
    held.append(value)
    flush()
  }

  func end(_ failure: Failure?) {
    ending = .some(failure)
    flush()
  }

  func flush() {
    while hasRoom, let value = held.popFirst() { output.send(value) }
    if held.isEmpty {
      if let ending { output.finish(ending) }
    } else if !isAwaitingRoom {
      isAwaitingRoom = true
      output.subscription.whenReady(behind: output.subscription.valve, for: .full) { [self] in
        junction.gate.run { [self] in
          isAwaitingRoom = false
          flush()
        }
      }
    }
  }
}
