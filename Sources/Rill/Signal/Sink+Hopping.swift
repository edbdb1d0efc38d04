extension Sink {
  /// A sink that passes its events to this one on `scheduler`.
  @inlinable func hopping(to scheduler: some Scheduler) -> Sink {
    mailbox(on: scheduler).makeInput()
  }

  /// A sink that passes its events to this one on the main actor: at once, if they are there
  /// already and nothing is queued.
  @inlinable func hoppingToMain() -> Sink {
    mailbox(on: .main).makeInput { CurrentThread.isOnMainQueue }
  }

  /// A sink that passes its events to this one on `actor`.
  @inlinable @inline(never) func hopping(to actor: any Actor) -> Sink {
    if actor === MainActor.shared { return hoppingToMain() }
    let origin = ContinuousClock.now
    // Weak, or a subscription in the actor's own `Lifetime` would keep it alive. A handler that
    // can touch the actor holds it; once the actor is gone, the others may run anywhere.
    let mailbox = Mailbox(to: self) {
      .now - origin
    } requestDrain: { [weak actor] mailbox in
      spawn { [actor] in await mailbox.drainAll(on: actor) }
    }
    return mailbox.makeInput()
  }

  @inlinable func mailbox(on scheduler: some Scheduler) -> Mailbox<Value, Failure> {
    Mailbox(to: self, now: { scheduler.now }, requestDrain: { $0.scheduleDrain(on: scheduler) })
  }
}

extension Mailbox {
  @inlinable func scheduleDrain(on scheduler: some Scheduler) {
    output.subscription.schedule(on: scheduler) { [self] in
      if drain() { scheduleDrain(on: scheduler) }
    }
  }

  @inlinable func drainAll(on actor: isolated (any Actor)?) async {
    while drain() { await yieldTurn() }
  }
}
