/// A signal that you send events to by hand.
///
/// Rill's subjects are safe from any thread. A `send` delivers before it returns, unless a
/// delivery is under way, on that thread or another: then it is queued and delivered next, so that
/// every subscriber sees the same order. What is sent after an error or completion is ignored. A
/// subject that nothing holds any more is freed without an event.
public protocol SubjectProtocol<Value, Failure>: AnyObject, SignalSource, EventReceiver {}
