import Synchronization

/// The valve of one input of an operator that joins several. The input feels a pause below only once
/// it has caused a limit's worth of values in that pause.
///
/// An inner signal's values are caused by the outer one too, its `payer`. They are charged to that
/// when the inner signal ends or has to wait, and so never while it only goes on listening.
final class Allowance: Valve, @unchecked Sendable {  // Safe: `lock` guards the variables.
  private let listens: Bool
  /// While this is set, the input keeps its thread, since a live signal would be joined late.
  let isJoiningLiveSignals = Atomic<Bool>(false)
  private var payer: Allowance?
  private var tally = (pause: UInt64(0), values: 0, unsettled: 0)
  /// The input has ended. What is charged to it goes to its payer.
  private var isRetired = false
  /// Told of the synchronous sources that pause in this input, or in one that it pays for. It is set
  /// before the input is started.
  var stragglers: Stragglers?

  /// Nil where nothing below can pause.
  @inline(__always) static func make(
    behind valve: Valve?, payer: Allowance? = nil, listens: Bool = false
  ) -> Allowance? {
    valve?.leadsToQueue == true ? Allowance(downstream: valve, payer: payer, listens: listens) : nil
  }

  private init(downstream valve: Valve?, payer: Allowance?, listens: Bool) {
    (self.payer, self.listens) = (payer?.account, listens)
    super.init(downstream: valve)
    self.payer?.skipRetiredPayers()
  }

  deinit { FlatRelease.release(&payer) }

  override func fullValve(despiteAllowances: Bool) -> Valve? {
    guard let full = downstream?.fullValve(despiteAllowances: true) else { return nil }
    if despiteAllowances { return full }
    let (pause, limit) = (full.pause, nextLimit)
    return lock.withLock { tally.pause == pause && tally.values >= limit }
      ? downstream?.fullValve : nil
  }

  /// The limit of the next queue, or of a `prefetch` for it, even while a later one is the reason for
  /// the pause.
  private var nextLimit: Int {
    var limit = Valve.defaultLimit
    for valve in chain {
      if valve.isFull { limit = min(limit, valve.limit) }
      if valve is QueueValve { break }
    }
    return max(1, limit)
  }

  override func busyValve(for reasons: Reasons) -> Valve? {
    let keepsThread = isJoiningLiveSignals.load(ordering: .relaxed)
    return super.busyValve(for: keepsThread ? reasons.subtracting(.turn) : reasons)
  }

  /// The nearest payer that feels a pause, for which the next round of a loop has to wait.
  var pausedPayer: Allowance? {
    guard isAnyClosed else { return nil }
    return withPayers.dropFirst().first { $0.blocker() != nil }
  }

  /// Calls `send` for a value of `input`. In a pause, it counts for as many as it causes in the joins below.
  @inline(__always) static func charging(_ input: Allowance?, _ send: () -> Void) {
    guard let input, input.isAnyClosed, let full = input.fullValve(despiteAllowances: true) else {
      return send()
    }
    input.charge(in: full.pause, for: send)
  }

  /// How many values this thread has caused in pauses.
  private static let caused = PerThread<Confined<Int>>()

  @inline(never) private func charge(in pause: UInt64, for send: () -> Void) {
    add(1, in: pause)
    let caused = Self.caused.withCurrent(orMake: { Confined(0) }, { $0 })
    let before = caused.value
    send()
    let cost = max(1, caused.value &- before)
    caused.value = before &+ cost
    if cost > 1 { add(cost - 1, in: pause) }
  }

  /// Forgets what has been charged.
  func renew() { lock.withLock { tally = (0, 0, 0) } }

  /// Call when the input has ended.
  func retire() {
    lock.withLock { isRetired = true }
    settle()
  }

  override func notice(_ hold: Hold, by route: Hold.Route) {
    guard route.isClear() else { return }
    for input in withPayers.prefix(while: { !$0.listens }) { input.settle() }
    guard route.isSynchronous else { return }
    for input in withPayers { input.stragglers?.count(hold) }
  }

  private var withPayers: some Sequence<Allowance> { sequence(first: self) { $0.nextPayer } }

  private var nextPayer: Allowance? { lock.withLock { payer } }

  /// This input or, once it has ended, the one that pays in its place.
  private var account: Allowance {
    var account = self
    while let next = account.lock.withLock({ account.isRetired ? account.payer : nil }) {
      account = next
    }
    return account
  }

  /// Keeps a signal that returns itself from making a chain of all its rounds.
  private func skipRetiredPayers() {
    guard let old = nextPayer else { return }
    let account = old.account
    lock.withLock { payer = account }
  }

  private func settle() {
    let (payer, pause, values) = lock.withLock {
      (self.payer, tally.pause, exchange(&tally.unsettled, with: 0))
    }
    if values > 0 { payer?.account.add(values, in: pause) }
  }

  private func add(_ values: Int, in pause: UInt64) {
    lock.withLock {
      if pause != tally.pause { tally = (pause, 0, 0) }
      tally.values &+= values
      tally.unsettled &+= values
    }
  }
}
