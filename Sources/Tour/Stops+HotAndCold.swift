import Rill

extension Stop {
  static let cold = Stop(
    name: "cold", lesson: "Each subscriber starts the work anew.", seconds: 1
  ) { stage in
    let source = stage.watch(Signal.from(["a", "b", "c"]), as: "source")
    stage.join("A", at: 0.2, source)
    stage.join("B", at: 1.0, source)
  }

  static let subject = sending(
    "subject", lesson: "A subscriber gets only what is sent after it has joined."
  ) { Subject() }

  static let replaySubject = sending(
    "replay subject", lesson: "A subscriber first gets all that was sent before it joined."
  ) { ReplaySubject() }

  static let behaviorSubject = sending(
    "behavior subject", lesson: "A subscriber first gets the latest value, which starts as z."
  ) { BehaviorSubject("z") }

  static let connect = Stop(
    name: "connect", lesson: "One run starts at connect(), whether or not anybody listens.",
    seconds: 3.2
  ) { stage in
    let connection = stage.source(everySecond).publish()
    stage.at(0.2) { connection.connect() }
    stage.join("A", at: 1.0, connection)
    stage.join("B", at: 2.0, connection)
  }

  static let autoconnect = Stop(
    name: "autoconnect", lesson: "One run starts with the first subscriber.", seconds: 4
  ) { stage in
    let shared = stage.source(everySecond).publish().autoconnect()
    stage.join("A", at: 1.0, shared)
    stage.join("B", at: 2.5, shared)
  }

  static let replay = replaying(
    "replay", lesson: "One run starts at once, and every subscriber gets all of it."
  ) { $0.replay() }

  static let replayLast = replaying(
    "replayLast", lesson: "One run starts at once, and a subscriber begins at its latest value."
  ) { $0.replayLast() }

  static let replayLazily = replaying(
    "replayLazily", lesson: "One run starts with the first subscriber, and all get all of it.",
    secondJoinsAt: 2.4
  ) { $0.replayLazily() }

  static let share = Stop(
    name: "share",
    lesson: "One run lasts while anybody listens. The next subscriber starts afresh.",
    seconds: 4
  ) { stage in
    let shared = stage.source(everySecond).share()
    for (name, joins, leaves) in [("A", 0.2, 1.8), ("B", 1.5, 2.5), ("C", 2.8, 4.0)] {
      stage.at(joins) {
        let subscription = stage.listen(name, to: shared)
        stage.at(leaves - joins) { subscription.dispose() }
      }
    }
  }

  static let oneRequest = Stop(
    name: "one request",
    lesson: "A and B each make a request. Multicast and connected, one serves C and D.",
    rows: ["request", "A", "B", "shared", "C", "D"], seconds: 2
  ) { stage in
    let reply: [(Double, Event<String, Never>)] = [(1, .next("reply")), (1, .completed)]
    let request = stage.source(reply, as: "request")
    stage.join("A", at: 0.2, request)
    stage.join("B", at: 0.5, request)

    let connection = stage.source(reply, as: "shared").multicast(ReplaySubject())
    stage.at(0.2) { connection.connect() }
    stage.join("C", at: 0.5, connection)
    stage.join("D", at: 2.0, connection)
  }

  private static let everySecond: [(Double, Event<String, Never>)] = [
    (1, .next("a")), (2, .next("b")), (3, .next("c")),
  ]

  private static func sending(
    _ name: String, lesson: String,
    to makeSubject: @escaping @Sendable () -> some SubjectProtocol<String, Never>
  ) -> Stop {
    Stop(name: name, lesson: lesson, rows: ["subject"], seconds: 2) { stage in
      let subject = makeSubject()
      stage.listen("subject", to: subject)
      for (seconds, value) in [(1.0, "a"), (1.0, "b"), (2.0, "c")] {
        stage.at(seconds) { subject.send(value) }
      }
      stage.join("A", at: 0.2, subject)
      stage.join("B", at: 1.2, subject)
    }
  }

  private static func replaying(
    _ name: String, lesson: String, secondJoinsAt secondJoins: Double = 2.2,
    share: @escaping @Sendable (Signal<String, Never>) -> Signal<String, Never>
  ) -> Stop {
    Stop(name: name, lesson: lesson, seconds: 3.2) { stage in
      let shared = share(
        stage.source([(1, .next("a")), (1, .next("b")), (2, .next("c")), (2, .completed)]))
      stage.join("A", at: 1.2, shared)
      stage.join("B", at: secondJoins, shared)
    }
  }
}
