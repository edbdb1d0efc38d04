import Rill

extension Stress.Entrance {
  fileprivate init(
    _ receiver: some EventReceiver<Stress.Parcel, TestError>, flow: Stress.Flow
  ) {
    self.init(flow: flow, send: receiver.send) { failure in
      if let failure { receiver.fail(failure) } else { receiver.complete() }
    }
  }

  fileprivate init(_ subject: some SubjectProtocol<Stress.Parcel, TestError>) {
    self.init(subject, flow: subject.signal)
  }
}

extension Stress.Builder {
  typealias Parcel = Stress.Parcel
  typealias Entrance = Stress.Entrance
  typealias Numbers = Signal<Int, Never>
  typealias EntranceKind = (name: String, make: @MainActor (Stress.Builder) -> Entrance)

  static let entrances: [EntranceKind] = [
    ("Subject", { _ in Entrance(Subject()) }),
    ("BehaviorSubject", { Entrance(BehaviorSubject($0.ledger.filler())) }),
    ("ReplaySubject", { Entrance(ReplaySubject(capacity: $0.count)) }),
    ("Subscriber", { $0.subscriber() }),
    ("Channel", { $0.channel() }),
    ("MutableProperty", { $0.property { $0.signal } }),
    ("derived", { $0.property { $0.derived { $0 }.signal } }),
    ("diamond", { $0.diamond() }),
    ("observing", { $0.property(.grammar) { source in .observing { source.value } } }),
    ("link", { $0.links(editingAllSides: false) }),
    ("crossed links", { $0.links(editingAllSides: true) }),
    ("concurrent Command", { $0.concurrentCommand() }),
    ("exclusive Command", { $0.exclusiveCommand() }),
  ]

  /// Each sends the numbers below its count, and completes.
  static let coldSources: [(String, @MainActor (Stress.Builder, Int) -> Numbers)] = [
    ("from", { .from(0..<$1) }),
    ("Seq", { Seq(0..<$1).signal }),
    ("just", { .concat((0..<$1).map { .just($0) }) }),
    ("task", { _, count in Signal<Int, Never>.task { count }.flatMap { Numbers.from(0..<$0) } }),
    ("interval", { Numbers.interval(.microseconds(50), on: $0.scheduler).take($1) }),
    ("unpausable", { Signal(counting(to: $1)) }),
    ("startLazily", { .startLazily(on: $0.scheduler, counting(to: $1)) }),
    ("startEagerly", { .startEagerly(on: $0.scheduler, counting(to: $1)) }),
    (
      "stream",
      { _, count in
        .stream { subscriber in
          for number in 0..<count where !subscriber.isDisposed {
            subscriber.send(number)
            await subscriber.ready()
          }
        }
      }
    ),
  ]

  private static func counting(to count: Int) -> @Sendable (Subscriber<Int, Never>) -> Void {
    { subscriber in
      for number in 0..<count { subscriber.send(number) }
      subscriber.complete()
    }
  }

  private func subscriber() -> Entrance {
    let producer = Producer<Parcel, TestError>()
    let connection = producer.signal.publish()
    connection.connect()
    return Entrance(producer.latest, flow: connection.signal)
  }

  private func channel() -> Entrance {
    let channel = Channel<Parcel, TestError>()
    let ends = [channel.leading, channel.following].shuffled(using: &random)
    return Entrance(ends[0], flow: ends[1].signal)
  }

  /// A property has no ending, so a last value stands for one.
  private func property(
    _ promise: Stress.Promise = .whole, view: (MutableProperty<Parcel>) -> Signal<Parcel, Never>
  ) -> Entrance {
    let property = MutableProperty(ledger.filler())
    let last = ledger.filler()
    let flow = view(property).take { $0 !== last }
    return Entrance(flow: flow, promise: promise, isProperty: true) { parcel in
      if parcel.number.isMultiple(of: 2) {
        property.value = parcel
      } else {
        // The old value leaves the closure, since its `deinit` may not use the property inside it.
        _ = property.modify { exchange(&$0, with: parcel) }
      }
    } end: { _ in
      property.value = last
    }
  }

  private func diamond() -> Entrance {
    let other = MutableProperty(0)
    // A subscriber that began with a draft of `other` would rightly hear nothing until the commit.
    graph.nudges.append { if !Stress.isInBatch { other.modify { $0 += 1 } } }
    return property { source in
      source.derived { $0 }.combined(with: other) { parcel, _ in parcel }
        .combined(with: source) { long, short in
          Stress.require(long === short, "A derived property saw a new value beside an old one")
          return long
        }
        .distinctUntilChanged { Identity(parcel: $0) }
    }
  }

  /// A ring of three linked properties.
  private func links(editingAllSides: Bool) -> Entrance {
    let sides = (0..<3).map { _ in MutableProperty(ledger.filler()) }
    for index in sides.indices { sides[index].link(with: sides[(index + 1) % 3]) }
    let last = ledger.filler()
    // In a ring an edit can be overtaken by a newer one, and is then dropped.
    return Entrance(flow: sides[2].take { $0 !== last }, promise: .ordered) { parcel in
      sides[editingAllSides ? parcel.number % 3 : 0].value = parcel
    } end: { _ in
      sides[0].value = last
    }
  }

  private func concurrentCommand() -> Entrance {
    hasCommand = true
    let command = Self.makeCommand(concurrent: true) { .just($0) }
    let (last, closing) = (ledger.filler(), Subject<Void, Never>())
    // The end travels behind the outputs, which the main thread may have left to another thread.
    command.outputs.subscribe { if $0 === last { closing.complete() } }
    let flow = command.outputs.filter { $0 !== last }.take(until: closing)
    return Entrance(flow: flow.setFailureType(to: TestError.self), promise: .whole) {
      command.execute($0)
    } end: { _ in
      command.execute(last)
    }
  }

  private func exclusiveCommand() -> Entrance {
    hasCommand = true
    let (scheduler, meddle, condition) = (scheduler, meddle, MutableProperty(true))
    let command = Self.makeCommand(concurrent: false, enabledIf: condition.signal) { parcel in
      parcel.number % 5 == 4 ? .error(TestError()) : .just(parcel).deliver(on: scheduler)
    }
    Self.follow(command.isExecuting, meddle)
    Self.follow(command.isEnabled, meddle)
    graph.nudges += [{ command.cancel() }, { condition.value = false }]
    for _ in 0..<3 { graph.nudges.append { condition.value = true } }
    let closing = Subject<Void, Never>()
    let flow = command.outputs.take(until: closing).setFailureType(to: TestError.self)
    return Entrance(flow: flow, promise: .grammar) {
      command.execute($0)
    } end: { _ in
      closing.complete()
    }
  }

  private nonisolated static func makeCommand(
    concurrent: Bool, enabledIf: Signal<Bool, Never> = .just(true),
    _ work: @escaping @Sendable (Parcel) -> Stress.Flow
  ) -> Command<Parcel, Parcel, TestError> {
    Command(
      enabledIf: enabledIf, whileExecuting: concurrent ? .runConcurrently : .refuse, signal: work)
  }

  private nonisolated static func follow(
    _ state: Property<Bool>, _ meddle: @escaping @Sendable () -> Void
  ) {
    state.combinePrevious().subscribe { change in
      Stress.require(change.previous != change.current, "A command sent the same state twice")
      meddle()
    }
  }
}

/// Equal only for one and the same parcel.
private struct Identity: Equatable {
  let parcel: Stress.Parcel

  static func == (one: Self, other: Self) -> Bool { one.parcel === other.parcel }
}

extension SignalSource where Value == Stress.Parcel, Failure == Never {
  fileprivate func take(_ goesOn: @escaping @Sendable (Value) -> Bool) -> Stress.Flow {
    take(while: goesOn).setFailureType(to: TestError.self)
  }
}
