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
  @inlinable
  public func buffer(size: Int, whenFull policy: OverflowPolicy<Failure>) -> Signal<Value, Failure>
  {
    require(size >= 0, "buffer: size must not be negative")
    return buffering(size, policy, errorWaits: false)
  }

  @inlinable func buffering(_ size: Int, _ policy: OverflowPolicy<Failure>, errorWaits: Bool)
    -> Signal<Value, Failure>
  {
    Signal(source: { [source = signal] sink in
      let buffer = OverflowBuffer(sink, size: size, policy: policy)
      let input = buffer.junction.makeInput(valve: Valve(downstream: nil))
      buffer.junction.start(source, as: input) { value in
        buffer.add(value)
      } onEnd: { failure in
        if failure == nil || errorWaits { buffer.end(failure) } else { sink.finish(failure) }
      }
    })
  }
}

/// One subscription of `buffer(size:whenFull:)`. Its state belongs to the junction's gate.
@usableFromInline
final class OverflowBuffer<Value: Sendable, Failure: Error> {
  @usableFromInline let junction: Junction
  @usableFromInline let output: Sink<Value, Failure>
  @usableFromInline let size: Int
  @usableFromInline let policy: OverflowPolicy<Failure>
  @usableFromInline @exclusivity(unchecked) var held = RingBuffer<Value>()
  @usableFromInline @exclusivity(unchecked) var ending: Failure??
  @usableFromInline @exclusivity(unchecked) var isAwaitingRoom = false

  @inlinable init(_ output: Sink<Value, Failure>, size: Int, policy: OverflowPolicy<Failure>) {
    junction = Junction(output.subscription)
    self.output = output
    self.size = size
    self.policy = policy
  }

  @inlinable var hasRoom: Bool { !output.subscription.isPaused }

  @inlinable func add(_ value: Value) {
    // Word that there is room may still be on its way, and nothing should be dropped for that.
    if !held.isEmpty { flush() }
    if held.isEmpty && hasRoom { return output.send(value) }
    if held.count == size {
      if case .fail(let error) = policy { return output.finish(error) }
      guard case .dropOldest = policy, held.popFirst() != nil else { return }
    }
    held.append(value)
    flush()
  }

  @inlinable func end(_ failure: Failure?) {
    ending = .some(failure)
    flush()
  }

  @inlinable func flush() {
    while hasRoom, let value = held.popFirst() { output.send(value) }
    if held.isEmpty {
      if let ending { output.finish(ending) }
    } else if !isAwaitingRoom {
      isAwaitingRoom = true
      output.subscription.whenReady { [self] in
        junction.gate.run { [self] in
          isAwaitingRoom = false
          flush()
        }
      }
    }
  }
}
