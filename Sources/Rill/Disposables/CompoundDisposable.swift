/// A group of disposables that are disposed together, in the order they were added.
///
/// A member that ends leaves the group by itself, so a group can live as long as the app does.
/// Rill's own disposables leave at once, and those of other types as more members are added.
///
/// Dropping a group does not dispose it. For that, use ``Lifetime``.
public final class CompoundDisposable: Disposable, DisposableGroup {
  private struct Member {
    let disposable: any Disposable
    let position: UInt64
    /// Nil if the disposable cannot tell when it ends.
    let listener: Child?
  }

  private struct State {
    static let leastSweepInterval = 16

    var members: [ObjectIdentifier: Member] = [:]
    var nextPosition: UInt64 = 0
    var additionsUntilSweep = leastSweepInterval
    var isDisposed = false

    /// The members to ask whether they have ended. Rare enough to cost constant time on average.
    mutating func membersToSweep() -> [any Disposable] {
      additionsUntilSweep -= 1
      guard additionsUntilSweep == 0 else { return [] }
      additionsUntilSweep = max(Self.leastSweepInterval, members.count / 2)
      // A walk costs as much as the table is large, and a table never shrinks by itself.
      if members.capacity > 8 * members.count { members = members.filter { _ in true } }
      return members.values.filter { $0.listener == nil }.map(\.disposable)
    }
  }

  let lifespan = Subscription()
  private let state = Locked(State())

  /// Creates a group that holds `disposables`.
  public init(_ disposables: [any Disposable] = []) {
    for disposable in disposables { add(disposable) }
  }

  deinit {
    var members: [any Disposable]? = takeMembers()
    if members?.isEmpty == false { FlatRelease.release(&members) }
  }

  /// Whether it has been disposed.
  public var isDisposed: Bool { state.withLock { $0.isDisposed } }

  /// Adds `disposable`, unless it is a member. If the group has been disposed, disposes it at once.
  public func add(_ disposable: any Disposable) {
    let id = ObjectIdentifier(disposable)
    let listener = (disposable as? any Ending)?.lifespan.makeChild(valve: nil)
    var suspects: [any Disposable] = []
    let (isAdded, isTooLate) = state.withLock { state in
      guard !state.isDisposed, state.members[id] == nil else { return (false, state.isDisposed) }
      state.members[id] = Member(
        disposable: disposable, position: state.nextPosition, listener: listener)
      state.nextPosition += 1
      if listener == nil { suspects = state.membersToSweep() }
      return (true, false)
    }
    guard isAdded else {
      listener?.dispose()
      if isTooLate { disposable.dispose() }
      return
    }
    listener?.subscription.addCleanUp { [weak self] in self?.removeEndedMember(id) }
    for suspect in suspects where suspect.isDisposed { remove(suspect) }
  }

  /// Takes `disposable` out of the group without disposing it. Does nothing if it is no member.
  public func remove(_ disposable: any Disposable) {
    state.withLock { $0.members.removeValue(forKey: ObjectIdentifier(disposable)) }?
      .listener?.dispose()
  }

  /// Disposes every member, and whatever is added from now on.
  public func dispose() { disposeMembers() }

  func surrenderMembers() -> [any Disposable] {
    let members = takeMembers()
    lifespan.dispose()
    return members
  }

  private func takeMembers() -> [any Disposable] {
    let members = state.withLock { state in
      state.isDisposed = true
      return exchange(&state.members, with: [:])
    }
    for member in members.values { member.listener?.dispose() }
    return members.values.sorted { $0.position < $1.position }.map(\.disposable)
  }

  private func removeEndedMember(_ id: ObjectIdentifier) {
    // The disposable may have been removed and added again since, with another listener.
    let member = state.withLock { state in
      state.members[id]?.listener?.subscription.hasEnded == true
        ? state.members.removeValue(forKey: id) : nil
    }
    withExtendedLifetime(member) {}
  }
}
