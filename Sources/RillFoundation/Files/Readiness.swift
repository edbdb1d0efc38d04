import Foundation

/// Tells which descriptors can be read without waiting, since they have bytes, an end or an error.
///
/// It uses `select`, because on Darwin `poll` and kqueue miss the end of a named pipe.
enum Readiness {
  /// Whether a read of `descriptor` would return at once.
  static func isReadable(_ descriptor: Int32) -> Bool {
    !readable(among: [descriptor], within: timeval()).isEmpty
  }

  /// Waits for at least one of `descriptors`, for ever if `timeout` is nil. It may return none.
  static func readable(among descriptors: [Int32], within timeout: timeval?) -> [Int32] {
    guard let highest = descriptors.max() else { return [] }
    // An `fd_set` has room for only 1,024 descriptors, so this is a longer one of the same layout.
    let minimum = MemoryLayout<fd_set>.size / MemoryLayout<UInt>.size
    var words = [UInt](repeating: 0, count: max(minimum, word(of: highest) + 1))
    for descriptor in descriptors { words[word(of: descriptor)] |= bit(of: descriptor) }
    var limit = timeout ?? timeval()
    // Safe: `words` has a bit for each descriptor up to `highest`, and `select` keeps no pointer.
    let failure = words.withUnsafeMutableBytes { bytes -> Int32? in
      let set = bytes.baseAddress?.assumingMemoryBound(to: fd_set.self)
      return withUnsafeMutablePointer(to: &limit) {
        unlimitedSelect(highest + 1, set, nil, nil, timeout == nil ? nil : $0) < 0 ? errno : nil
      }
    }
    guard let failure else { return descriptors.filter { words[word(of: $0)] & bit(of: $0) != 0 } }
    if failure == EINTR { return [] }
    // One of them is at fault. It counts as readable, so that reading it reports the error.
    return descriptors.count == 1 ? descriptors : descriptors.filter(isReadable)
  }

  private static func word(of descriptor: Int32) -> Int { Int(descriptor) / UInt.bitWidth }
  private static func bit(of descriptor: Int32) -> UInt { 1 << (Int(descriptor) % UInt.bitWidth) }

  private typealias Descriptors = UnsafeMutablePointer<fd_set>?
  private typealias Select =
    @convention(c) @Sendable (
      Int32, Descriptors, Descriptors, Descriptors, UnsafeMutablePointer<timeval>?
    ) -> Int32

  private static let unlimitedSelect: Select = {
    #if canImport(Darwin)
      // The plain one refuses descriptors from 1,024 on. C gets this one by defining
      // `_DARWIN_UNLIMITED_SELECT`, which Swift cannot do. Safe: both have the same signature.
      let everyLoadedLibrary = UnsafeMutableRawPointer(bitPattern: -2)  // RTLD_DEFAULT
      if let symbol = dlsym(everyLoadedLibrary, "select$DARWIN_EXTSN") {
        return unsafeBitCast(symbol, to: Select.self)
      }
    #endif
    return { select($0, $1, $2, $3, $4) }
  }()
}
