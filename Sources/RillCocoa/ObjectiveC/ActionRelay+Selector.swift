#if canImport(ObjectiveC)
  import Foundation

  extension ActionRelay {
    static var selector: Selector { #selector(ActionRelay.relayAction(_:)) }

    @objc func relayAction(_ sender: AnyObject?) { fire() }
  }

  extension ActionSender where Action == Selector {
    static var relayAction: Selector { ActionRelay.selector }
  }
#endif
