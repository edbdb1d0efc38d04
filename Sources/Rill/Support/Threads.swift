import Dispatch

#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#elseif canImport(Musl)
  import Musl
#elseif canImport(Android)
  import Android
#endif

/// What the library needs to know about, and do to, the calling thread.
@usableFromInline
enum CurrentThread {
  /// Never zero, and unique among the threads that are running.
  @inlinable static var id: UInt {
    // Safe: `pthread_t` is a pointer or a word-sized integer on every supported platform.
    withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) }
  }

  /// Whether main-actor code may run here. On Linux that is not tied to one thread.
  @usableFromInline static var isOnMainQueue: Bool {
    DispatchQueue.getSpecific(key: mainQueueKey) != nil
  }

  static func sleep(microseconds: Int) { usleep(useconds_t(microseconds)) }

  /// A new slot in every thread, which is never given back.
  static func makeKey() -> pthread_key_t {
    var key = pthread_key_t()
    let status = pthread_key_create(&key, nil)
    require(status == 0, "Rill: the process has no thread-local key left")
    return key
  }

  private static let mainQueueKey: DispatchSpecificKey<Bool> = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()
}

/// An object that is visible to the calling thread for the length of a call.
struct ThreadScoped<Object: AnyObject>: Sendable {
  private let key: pthread_key_t

  /// Takes a key that is never given back, so instances belong in static storage.
  init() { key = CurrentThread.makeKey() }

  var current: Object? {
    // Safe: only `withValue` stores here, and it keeps the object alive until it is taken out.
    pthread_getspecific(key).map { Unmanaged<Object>.fromOpaque($0).takeUnretainedValue() }
  }

  func withValue<Result>(_ object: Object, _ body: () -> Result) -> Result {
    let outer = pthread_getspecific(key)
    pthread_setspecific(key, Unmanaged.passUnretained(object).toOpaque())
    defer { withExtendedLifetime(object) { _ = pthread_setspecific(key, outer) } }
    return body()
  }
}
