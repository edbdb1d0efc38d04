/// A disposable that tells when it is over, so that a group can let go of it at once.
protocol Ending: Disposable {
  /// Ends when the disposable is disposed, or ends by itself.
  var lifespan: Subscription { get }
}

extension Subscription: Ending {
  var lifespan: Subscription { self }

  /// Runs `action` when this ends, or now if it has, unless the result is disposed first.
  func listenForEnd(_ action: @escaping () -> Void) -> Child {
    let listener = makeChild(valve: nil)
    listener.subscription.addCleanUp { [weak self] in
      if self?.hasEnded == true { action() }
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
