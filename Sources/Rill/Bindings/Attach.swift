extension Command {
  /// Puts the command on a button of any toolkit: each of `triggers` executes it, and `setEnabled`
  /// is told ``isEnabled`` now and at each change, on the main actor.
  ///
  /// ```swift
  /// save.attach(to: button.clicks) { button.isEnabled = $0 }
  /// ```
  ///
  /// A trigger that comes while the command is disabled does nothing.
  ///
  /// - Returns: The attachment, which holds the command until it is disposed or `triggers`
  ///   completes. Ending it does not cancel an execution.
  @MainActor @discardableResult
  public func attach(
    to triggers: some SignalSource<Input, Never>, setEnabled: @escaping @MainActor (Bool) -> Void,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> any Disposable {
    let attachment = Subscription.root(fileID: fileID, line: line)
    isEnabled.signal.subscribeOnMain(until: attachment, setEnabled)
    triggers.signal.subscribeOnMain(until: attachment) { self.execute($0) }
    return attachment
  }
}
