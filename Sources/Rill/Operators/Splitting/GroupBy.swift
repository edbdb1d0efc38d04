/// The values of one group of `groupBy`, and the key that they share.
public struct KeyedSignal<Key: Hashable & Sendable, Value: Sendable, Failure: Error>: SignalSource {
  /// What the group's values have in common.
  public let key: Key
  /// The group's values from the time of subscription on, and then the source's ending.
  public let signal: Signal<Value, Failure>
}

extension SignalSource {
  /// Sends a signal for each key, just before the first value that has it.
  ///
  /// ```text
  /// source              -1-2-3-4-|
  /// groupBy { $0 % 2 }  -A-B-----|
  /// A, with key 1        1---3---|
  /// B, with key 0          2---4-|
  /// ```
  ///
  /// A group is hot and replays nothing, so subscribe to it as it arrives, as `flatMap` does. An
  /// error or completion goes to every group, in the order they appeared, and is then passed on.
  /// The source is released once neither this signal nor any group has a subscriber.
  ///
  /// No key is ever forgotten, a group that has lost its subscriber is not sent again, and the
  /// source pauses only while every group is full. `flatMapGroups` has none of these limits.
  public func groupBy<Key>(_ key: @escaping @Sendable (Value) -> Key) -> Signal<
    KeyedSignal<Key, Value, Failure>, Failure
  > {
    Signal(source: { [source = signal] sink in
      let splitter = Splitter(sink.subscription)
      let groups = Confined<[Key: Subject<Value, Failure>]>([:])
      let inOrder = Confined<[Subject<Value, Failure>]>([])
      source.start(
        Sink(splitter.input) { value in
          defer { splitter.pauseIfFull() }
          let key = key(value)
          if let group = groups.value[key] { return group.send(value) }
          guard !sink.hasEnded else { return }
          let group = Subject<Value, Failure>()
          groups.value[key] = group
          inOrder.value.append(group)
          sink.send(KeyedSignal(key: key, signal: splitter.signal(of: group)))
          group.send(value)
        } onEnd: { failure in
          splitter.input.dispose()
          for group in inOrder.value { group.finish(failure) }
          sink.finish(failure)
        })
    })
  }
}
