import Foundation
import Rill
import RillTesting
import Testing

@testable import RillCocoa

@MainActor @Suite struct ControlEventTests {
  @Test func subscribersShareAControlAndLeaveNoHandler() {
    let control = FakeControl()
    let texts = control.values(at: control.signal(for: .changed)) { $0.text }
    let (first, second) = (texts.record(), texts.record())
    control.type("a")
    first.dispose()
    control.type("ab")
    second.dispose()
    #expect(first.values == ["a"] && second.values == ["a", "ab"])
    #expect(control.handlers.isEmpty)
  }

  @Test func aSignalDoesNotHoldItsControlAndCompletesWithIt() {
    var control: FakeControl? = FakeControl()
    let texts = control!.values(at: control!.signal(for: .changed)) { $0.text }
    let early = texts.record()
    #expect(early.events == [])
    control = nil
    #expect(early.events == [.completed])
    #expect(texts.record().events == [.completed])
  }

  @Test func aLateSubscriberIsCompletedEvenIfTheLifetimeIsHeld() {
    var control: FakeControl? = FakeControl()
    let (signal, lifetime) = (control!.signal(for: .changed), control!.lifetime)
    control = nil
    withExtendedLifetime(lifetime) { #expect(signal.record().isCompleted) }
  }

  @Test func onlyTheControlsOwnNotificationsAreSent() {
    let name = Notification.Name("RillCocoaTests.textDidChange")
    var control: FakeControl? = FakeControl()
    let edits = control!.notifications(named: name).record()
    NotificationCenter.default.post(name: name, object: FakeControl())
    NotificationCenter.default.post(name: name, object: control)
    #expect(edits.values.count == 1)
    control = nil
    #expect(edits.isCompleted)
  }

  @Test func leavingAFieldIsAnEditOnlyIfThatChangedTheText() {
    let field = FakeControl()
    let edits = field.textEdits(
      began: field.signal(for: .began), changed: field.signal(for: .changed),
      ended: field.signal(for: .ended)
    ) { $0.text }
    let texts = field.values(at: edits) { $0.text }.record()
    field.text = "set by the app"
    field.report(.began)
    field.report(.ended)
    field.report(.began)
    field.type("teh")
    field.report(.ended)
    #expect(texts.values == ["teh"])

    field.text = ""
    field.type("teh")
    field.text = "the"
    field.report(.ended)
    #expect(texts.values == ["teh", "teh", "the"])
  }
}

@MainActor @Suite struct ControlLinkTests {
  private let name = MutableProperty("Ada")

  @discardableResult private func link(_ field: FakeControl) -> any Disposable {
    field.link(\.text, with: name, editedAt: field.signal(for: .changed), #fileID, #line)
  }

  @Test func anEditOfAnySideReachesTheOthers() {
    let (one, other) = (FakeControl(), FakeControl())
    link(one)
    link(other)
    #expect(one.text == "Ada" && other.text == "Ada")
    one.type("Grace")
    #expect(name.value == "Grace" && other.text == "Grace")
    name.value = "Edsger"
    #expect(one.text == "Edsger" && other.text == "Edsger")
  }

  @Test func whatTheControlShowsAlreadyIsNotWrittenAgain() {
    let field = FakeControl()
    link(field)
    name.value = "Ada"
    #expect(field.writes == 1)
  }

  @Test func aLinkEndsWhenItsControlIsFreed() {
    var field: FakeControl? = FakeControl()
    let link = link(field!)
    #expect(!link.isDisposed)
    field = nil
    #expect(link.isDisposed)
  }
}

@MainActor @Suite struct ControlCommandTests {
  private let work = SlowCommand()

  private func attach(to button: FakeControl) -> any Disposable {
    work.command.attach(
      to: button, triggers: button.relayedActions, enabling: \.isEnabled, #fileID, #line)
  }

  private func refresh(_ control: FakeControl) -> any Disposable {
    control.refresh(with: work.command, pulls: control.signal(for: .changed), #fileID, #line)
  }

  @Test func aButtonExecutesAndIsDisabledMeanwhile() {
    let button = FakeControl()
    let attachment = attach(to: button)
    button.click()
    #expect(work.command.isExecuting.value && !button.isEnabled)
    work.finish.send()
    #expect(button.isEnabled)
    attachment.dispose()
    button.click()
    #expect(!work.command.isExecuting.value)
  }

  @Test func aRefreshControlSpinsWhileTheCommandExecutes() {
    let control = FakeControl()
    _ = refresh(control)
    control.pull()
    #expect(work.command.isExecuting.value && control.isRefreshing)
    work.finish.send()
    #expect(!control.isRefreshing)
    work.command.execute()
    #expect(control.isRefreshing)
  }

  @Test func aPullThatIsRefusedStopsSpinningAtOnce() {
    let control = FakeControl()
    _ = refresh(control)
    work.isAllowed.value = false
    control.pull()
    #expect(!work.command.isExecuting.value && !control.isRefreshing)
  }

  @Test func attachmentsEndWhenTheirControlIsFreed() {
    var control: FakeControl? = FakeControl()
    let attachments = [attach(to: control!), refresh(control!)]
    #expect(attachments.map(\.isDisposed) == [false, false])
    control = nil
    #expect(attachments.map(\.isDisposed) == [true, true])
  }
}
