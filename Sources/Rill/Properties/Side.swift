import Synchronization

/// What an edit keeps as it travels through links.
///
/// A side takes an edit only if it is newer than the one that it has. So an edit reaches each side
/// once whatever the shape of the links, and of edits that cross, the same one wins everywhere.
struct EditTag: Sendable {
  private static let clock = Atomic<Int64>(0)

  /// Unique, and greater than that of every tag that was made before. Zero if nothing is linked.
  var time: Int64 = 0
  /// The time of the edit whose value it carries. That is earlier if the tag has been renewed.
  var base: Int64 = 0
  /// It was renewed on its way, so the side that made the edit has the value already.
  var isRestated = false

  var isRenewed: Bool { base != time }

  static func newEdit() -> EditTag {
    let time = tick()
    return EditTag(time: time, base: time)
  }

  static func tick() -> Int64 { clock.add(1, ordering: .relaxed).newValue }
}

/// A property's state in its links. The lock of its cell guards it.
///
/// Sides converge because the newest tag reaches all of them. A side that has changed its tag
/// without an event has told nobody, so it answers an older edit with its own value.
final class Side {
  enum Verdict {
    case take, ignore, reply
  }

  private(set) var tag = EditTag()
  private let isField: Bool
  /// The time of the last tag that was sent as an event, if `tag` may not have been.
  private var lastAnnounced: Int64?

  init(isField: Bool) { self.isField = isField }

  /// Gives the present value a new tag, without an event.
  func renew(base: Int64) -> EditTag {
    adoptQuietly(EditTag(time: EditTag.tick(), base: base))
    return tag
  }

  /// Notes the tag of an event that is being sent.
  func notice(_ sent: EditTag) {
    if sent.time >= tag.time { (tag, lastAnnounced) = (sent, nil) }
  }

  /// Decides about an edit before its value is converted.
  func judge(_ offered: EditTag) -> Verdict {
    if offered.isRestated && offered.base == tag.time {
      adoptQuietly(offered)
      return .ignore
    }
    if offered.time > tag.time || beatsRenewal(offered) { return .take }
    return offered.time < tag.time && offered.time > lastAnnounced ?? .max ? .reply : .ignore
  }

  /// Returns the tag with which the value has to be written, or nil if it must not be.
  ///
  /// `editOfWhole` is when something else may last have changed a field.
  func take(_ offered: EditTag, afterEditOfWhole editOfWhole: Int64) -> EditTag? {
    var taken = offered
    if beatsRenewal(offered) {
      taken = EditTag(time: EditTag.tick(), base: offered.time, isRestated: true)
    } else if offered.time <= tag.time {
      return nil
    } else if isField && editOfWhole > max(offered.time, tag.time) {
      taken = .newEdit()
    }
    // A field sends no event for an equal value.
    lastAnnounced = isField ? tag.time : nil
    tag = taken
    return taken
  }

  /// An edit that was on its way when a link was made is newer than the value that was linked.
  private func beatsRenewal(_ offered: EditTag) -> Bool {
    !offered.isRenewed && tag.isRenewed
      && (tag.base + 1..<max(tag.base + 1, tag.time)) ~= offered.time
  }

  private func adoptQuietly(_ new: EditTag) {
    lastAnnounced = lastAnnounced ?? tag.time
    tag = new
  }
}
