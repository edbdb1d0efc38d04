extension MutableProperty {
  /// Keeps two properties equal, whichever of them is set.
  ///
  /// `other` takes this value. From then on each edit reaches every linked side once, and never
  /// its origin, also through chains and cycles of links. Sides that are edited at the same time
  /// on two threads end up equal.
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
    let (near, far) = (cell, other.cell)
    let (nearSide, farSide, start) = (near.becomeSide(), far.becomeSide(), EditTag.tick())
    near.endWhenAbandoned(link)
    far.endWhenAbandoned(link)

    // The first value has to displace the far side's however old it is, so it gets a new tag. So
    // does an edit that was already on its way here, and would otherwise lose to that tag.
    var isFirst = true
    var lastRenewed: Int?
    near.follow(until: link) { edit in
      let mustDisplace = exchange(&isFirst, with: false)
      guard mustDisplace || edit.tag.origin != farSide, let value = forward(edit.value)
      else { return }
      far.take(value) { present in
        if !mustDisplace && edit.tag.time > present.time { return edit.tag }
        guard mustDisplace || present.time == lastRenewed else { return nil }
        let renewed = EditTag(origin: nearSide)
        lastRenewed = renewed.time
        return renewed
      }
    }
    far.follow(until: link) { edit in
      guard edit.tag.time > start, edit.tag.origin != nearSide, let value = backward(edit.value)
      else { return }
      near.take(value, ifNewer: edit.tag)
    }
    return withExtendedLifetime((self, other)) { link }
  }
}
