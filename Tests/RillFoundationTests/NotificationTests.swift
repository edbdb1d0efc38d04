import Foundation
import Rill
import RillFoundation
import RillTesting
import Testing

@Suite struct NotificationTests {
  final class Sender: Sendable {}

  let center = NotificationCenter()
  let name = Notification.Name("test")

  @Test func onlyTheNameAndTheObjectAskedForAreSent() {
    var sender: Sender? = Sender()
    let numbers = center.signal(for: name) { $0.userInfo?["n"] as? Int }.record()
    let bySender = center.signal(for: name, object: sender).record()
    center.post(name: name, object: sender, userInfo: ["n": 1])
    center.post(name: Notification.Name("other"), object: sender, userInfo: ["n": 2])
    center.post(name: name, object: Sender())
    sender = nil
    center.post(name: name, object: nil, userInfo: ["n": 3])
    #expect(numbers.values == [1, 3] && bySender.values.count == 1)
  }

  @Test func disposalRemovesTheObserver() {
    weak var captured: Sender?
    let recorder: Recorder<Int, Never>
    do {
      let sender = Sender()
      captured = sender
      recorder = center.signal(for: name) { _ in withExtendedLifetime(sender) { 1 } }.record()
    }
    #expect(captured != nil)
    recorder.dispose()
    #expect(captured == nil)
  }
}
