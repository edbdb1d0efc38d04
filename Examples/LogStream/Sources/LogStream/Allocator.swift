import Foundation

/// Does what `MALLOC_ARENA_MAX=1` does. Otherwise glibc gives threads heaps of their own, and since
/// the work moves among threads, each heap in turn grows to hold all of it.
func useOneHeap() {
  #if canImport(Glibc)
    guard let symbol = dlsym(nil, "mallopt") else { return }
    // Safe: this is its signature in malloc.h, which Swift does not import.
    let mallopt = unsafeBitCast(symbol, to: (@convention(c) (Int32, Int32) -> Int32).self)
    let arenaMax: Int32 = -8
    _ = mallopt(arenaMax, 1)
  #endif
}
