/// A disposable that tells when it is over, so that a group can let go of it at once.
protocol Ending: Disposable {
  /// Closes when the disposable is disposed, or ends by itself.
  var end: Subscription { get }
}

extension Subscription: Ending {
  var end: Subscription { self }

  /// Runs `action` when this closes, or now if it has, unless the result is disposed first.
  @usableFromInline func listenForClose(_ action: @escaping () -> Void) -> Child {
    let listener = makeChild(valve: nil)
    listener.subscription.onClose { [weak self] in
      if self?.isClosed == true { action() }
    }
    return listener
  }
}

/// A disposable that holds others.
protocol DisposableGroup: Ending {
  /// Marks the group as disposed and hands over its members, oldest first.
  func surrenderMembers() -> [any Disposable]
}

extension DisposableGroup {
  /// Disposes depth first, in a loop, so that groups can nest to any depth.
  func disposeMembers() {
    var waiting = Array(surrenderMembers().reversed())
    while let member = waiting.popLast() {
      if let group = member as? any DisposableGroup {
        waiting += group.surrenderMembers().reversed()
      } else {
        member.dispose()
      }
    }
  }
}
