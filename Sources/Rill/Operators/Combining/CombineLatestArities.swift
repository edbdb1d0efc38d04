// A parameter pack can neither require one failure type of all its sources, nor be followed by an
// unlabelled closure. So each number of sources is spelled out.

/// Sends the latest values of two sources of any kind, such as properties, whenever either sends.
@_disfavoredOverload
public func combineLatest<A: SignalSource, B: SignalSource>(_ a: A, _ b: B) -> Signal<
  (A.Value, B.Value), A.Failure
> where A.Failure == B.Failure {
  a.combineLatest(with: b)
}

/// Sends the latest values of three sources of any kind, such as properties, whenever any sends.
@_disfavoredOverload
public func combineLatest<A: SignalSource, B: SignalSource, C: SignalSource>(_ a: A, _ b: B, _ c: C)
  -> Signal<(A.Value, B.Value, C.Value), A.Failure>
where A.Failure == B.Failure, A.Failure == C.Failure {
  combineLatest(a.signal, b.signal, c.signal)
}

/// Sends `combine` of the latest values of two sources of any kind whenever any sends.
@inlinable
public func combineLatest<A, B, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>,
  _ combine: @escaping @Sendable (A, B) -> U
) -> Signal<U, F> {
  a.signal.combining(with: b.signal).map(combine)
}

/// Sends `combine` of the latest values of three sources of any kind whenever any sends.
public func combineLatest<A, B, C, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ combine: @escaping @Sendable (A, B, C) -> U
) -> Signal<U, F> {
  combineLatest(a.signal, b.signal, c.signal).map(combine)
}

/// Sends the latest values of four sources of any kind whenever any sends.
@_disfavoredOverload
public func combineLatest<A, B, C, D, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>
) -> Signal<(A, B, C, D), F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal)
}

/// Sends `combine` of the latest values of four sources of any kind whenever any sends.
public func combineLatest<A, B, C, D, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ combine: @escaping @Sendable (A, B, C, D) -> U
) -> Signal<U, F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal).map(combine)
}

/// Sends the latest values of five sources of any kind whenever any sends.
@_disfavoredOverload
public func combineLatest<A, B, C, D, E, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>
) -> Signal<(A, B, C, D, E), F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal)
}

/// Sends `combine` of the latest values of five sources of any kind whenever any sends.
public func combineLatest<A, B, C, D, E, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>,
  _ combine: @escaping @Sendable (A, B, C, D, E) -> U
) -> Signal<U, F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal).map(combine)
}

/// Sends the latest values of six sources of any kind whenever any sends.
@_disfavoredOverload
public func combineLatest<A, B, C, D, E, G, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>
) -> Signal<(A, B, C, D, E, G), F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal)
}

/// Sends `combine` of the latest values of six sources of any kind whenever any sends.
public func combineLatest<A, B, C, D, E, G, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ combine: @escaping @Sendable (A, B, C, D, E, G) -> U
) -> Signal<U, F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal).map(combine)
}

/// Sends the latest values of seven sources of any kind whenever any sends.
@_disfavoredOverload
public func combineLatest<A, B, C, D, E, G, H, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>
) -> Signal<(A, B, C, D, E, G, H), F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal)
}

/// Sends `combine` of the latest values of seven sources of any kind whenever any sends.
public func combineLatest<A, B, C, D, E, G, H, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>, _ combine: @escaping @Sendable (A, B, C, D, E, G, H) -> U
) -> Signal<U, F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal).map(combine)
}

/// Sends the latest values of eight sources of any kind whenever any sends.
@_disfavoredOverload
public func combineLatest<A, B, C, D, E, G, H, I, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>, _ h: some SignalSource<I, F>
) -> Signal<(A, B, C, D, E, G, H, I), F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal, h.signal)
}

/// Sends `combine` of the latest values of eight sources of any kind whenever any sends.
public func combineLatest<A, B, C, D, E, G, H, I, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>, _ h: some SignalSource<I, F>,
  _ combine: @escaping @Sendable (A, B, C, D, E, G, H, I) -> U
) -> Signal<U, F> {
  combineLatest(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal, h.signal).map(
    combine)
}
