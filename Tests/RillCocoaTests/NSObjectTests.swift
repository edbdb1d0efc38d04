#if canImport(ObjectiveC)
  import Foundation
  import Rill
  import RillCocoa
  import RillTesting
  import Testing

  @objc private enum Phase: Int {
    case idle, running
  }

  private final class Download: NSObject {
    @objc dynamic var name: String?
    @objc dynamic var phase = Phase.idle
  }

  @Suite struct NSObjectTests {
    @Test func aKeyPathSendsItsValueAndEachChangeUntilDisposal() {
      let download = Download()
      let names = Signal.observing(\.name, on: download).record()
      let phases = Signal.observing(\.phase, on: download).record()
      download.name = "a"
      download.name = nil
      download.phase = .running
      names.dispose()
      download.name = "b"
      #expect(names.values == [nil, "a", nil])
      #expect(phases.values == [.idle, .running])
    }

    @Test func aKeyPathsSignalCompletesWhenTheObjectIsFreed() {
      let phases = autoreleasepool { Signal.observing(\.phase, on: Download()) }
      #expect(phases.record().events == [.completed])
      let observed = autoreleasepool {
        let download = Download()
        return withExtendedLifetime(download) { Signal.observing(\.phase, on: download).record() }
      }
      #expect(observed.events == [.next(.idle), .completed])
    }

    @Test func anObjectHasOneLifetimeWhichEndsWithIt() {
      let disposable = ActionDisposable()
      autoreleasepool {
        let object = NSObject()
        disposable.dispose(with: object.lifetime)
        #expect(object.lifetime === object.lifetime)
        withExtendedLifetime(object) { #expect(!disposable.isDisposed) }
      }
      #expect(disposable.isDisposed)
    }

    @Test func aSubclassMayHaveALifetimeOfItsOwn() {
      final class Screen: NSObject {
        let lifetime = Lifetime()
      }
      let screen = Screen()
      #expect(screen.lifetime !== (screen as NSObject).lifetime)
    }
  }
#endif
