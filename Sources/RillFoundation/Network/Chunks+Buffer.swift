import Foundation
import Rill

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

extension Signal where Value == Data, Failure == URLSession.RequestError {
  /// Limits how many chunks of a download may wait, whatever makes downstream slow.
  ///
  /// This is Rill's `buffer`, followed by a hop to a serial queue of its own. Without the hop, a
  /// slow `map` would run on the session's delegate queue, and the chunks would pile up there, out
  /// of the buffer's sight. The hop holds up to 256 chunks besides `size`, and those are delivered
  /// before an error.
  public func buffer(size: Int, whenFull policy: OverflowPolicy<Failure>) -> Self {
    let buffered = plainBuffer(size: size, whenFull: policy)
    return .deferred { buffered.deliver(on: .serial()) }
  }
}

extension SignalSource {
  /// Here the overload above is out of reach, so it does not call itself.
  fileprivate func plainBuffer(size: Int, whenFull policy: OverflowPolicy<Failure>) -> Signal<
    Value, Failure
  > {
    buffer(size: size, whenFull: policy)
  }
}
