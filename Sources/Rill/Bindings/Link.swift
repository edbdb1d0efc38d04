extension MutableProperty {
  /// Keeps two properties equal, whichever of them is set.
  ///
  /// `other` takes this value. From then on each edit reaches every linked side once, and never
  /// its origin, also through chains and cycles of links. Sides that are edited at the same time
  /// on two threads end up equal, as do sides that are linked at the same time.
  ///
  /// - Returns: The link. It holds neither property, and ends when either is freed.
  @discardableResult
  public func link(
    with other: MutableProperty<Value>, fileID: StaticString = #fileID, line: UInt = #line
  ) -> any Disposable {
    link(with: other, forward: { $0 }, backward: { $0 }, fileID: fileID, line: line)
  }

  /// Keeps two properties of different types in step, whichever of them is set.
  ///
  /// ```swift
  /// amount.link(with: text, forward: { String($0) }, backward: { Double($0) })
  /// ```
  ///
  /// A conversion returns nil to reject a value: the other side then stays as it is. Nothing is
  /// echoed to the side that was edited, so a text of `1.` is not rewritten as `1.0`.
  ///
  /// - Returns: The link. It holds neither property, and ends when either is freed.
  @discardableResult
  public func link<Other>(
    with other: MutableProperty<Other>, forward: @escaping @Sendable (Value) -> Other?,
    backward: @escaping @Sendable (Other) -> Value?,
    fileID: StaticString = #fileID, line: UInt = #line
  ) -> any Disposable {
    require(other !== self, "link: other must not be the property itself")
    let link = Subscription.root(fileID: fileID, line: line)
    let (near, far) = (storage, other.storage)
    // Another thread may edit the near side as soon as that forwards.
    far.cell.tagEdits()
    near.forwardEdits(to: far, by: forward, replyingBy: backward, until: link)
    far.forwardEdits(to: near, by: backward, replyingBy: forward, until: link)
    // The far side has to take this value however recent its own is, so it gets a new tag.
    var tag = EditTag()
    let value = near.snapshot { tag = near.side.renew(base: near.cell.newestEditTime) }
    if let converted = forward(value) { far.take(converted, tagged: tag) }
    return withExtendedLifetime((self, other)) { link }
  }
}

extension Storage {
  /// The current value, which has no tag, and then each edit.
  func edits() -> Signal<(value: Value, tag: EditTag?), Never> {
    cell.tagEdits()
    return Signal(source: { self.followEdits($0) })
  }

  /// Takes a value from another side, unless this one has that edit or a newer one.
  func take(_ value: Value, tagged tag: EditTag) {
    replace(with: value) { side.take(tag, afterEditOfWhole: cell.wholeEditTime) }
  }

  fileprivate func forwardEdits<Other>(
    to other: any Storage<Other>, by convert: @escaping (Value) -> Other?,
    replyingBy convertBack: @escaping (Other) -> Value?, until link: Subscription
  ) {
    cell.endWhenAbandoned(link)
    edits().start(
      Sink(link.addChild(valve: nil)) { [self] value, tag in
        guard let tag else { return }
        switch other.cell.withLock({ other.side.judge(tag) }) {
        case .ignore: break
        case .take: if let converted = convert(value) { other.take(converted, tagged: tag) }
        case .reply:
          var newer = EditTag()
          let answer = other.snapshot { newer = other.side.tag }
          if let converted = convertBack(answer) { take(converted, tagged: newer) }
        }
      } onEnd: { _ in
      })
  }
}
