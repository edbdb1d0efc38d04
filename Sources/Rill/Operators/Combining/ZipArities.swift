// A parameter pack can neither require one failure type of all its sources, nor be followed by an
// unlabelled closure. So each number of sources is spelled out.

/// Pairs the values of two sources of any kind, such as subjects.
@_disfavoredOverload
public func zip<A: SignalSource, B: SignalSource>(_ a: A, _ b: B) -> Signal<
  (A.Value, B.Value), A.Failure
> where A.Failure == B.Failure {
  a.zip(with: b)
}

/// Sends the values of three sources of any kind, such as subjects, in tuples by position.
@_disfavoredOverload
public func zip<A: SignalSource, B: SignalSource, C: SignalSource>(_ a: A, _ b: B, _ c: C)
  -> Signal<(A.Value, B.Value, C.Value), A.Failure>
where A.Failure == B.Failure, A.Failure == C.Failure {
  zip(a.signal, b.signal, c.signal)
}

/// Sends `combine` of the first values of two sources of any kind, then of the second, and so on.
public func zip<A, B, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>,
  _ combine: @escaping @Sendable (A, B) -> U
) -> Signal<U, F> {
  a.signal.zipping(with: b.signal) { $2.send(combine($0, $1)) }
}

/// Sends `combine` of the first values of three sources of any kind, then of the second, and so on.
public func zip<A, B, C, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ combine: @escaping @Sendable (A, B, C) -> U
) -> Signal<U, F> {
  zip(a.signal, b.signal, c.signal).map(combine)
}

/// Sends the values of four sources of any kind in tuples, by position.
@_disfavoredOverload
public func zip<A, B, C, D, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>
) -> Signal<(A, B, C, D), F> {
  zip(a.signal, b.signal, c.signal, d.signal)
}

/// Sends `combine` of the first values of four sources of any kind, then of the second, and so on.
public func zip<A, B, C, D, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ combine: @escaping @Sendable (A, B, C, D) -> U
) -> Signal<U, F> {
  zip(a.signal, b.signal, c.signal, d.signal).map(combine)
}

/// Sends the values of five sources of any kind in tuples, by position.
@_disfavoredOverload
public func zip<A, B, C, D, E, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>
) -> Signal<(A, B, C, D, E), F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal)
}

/// Sends `combine` of the first values of five sources of any kind, then of the second, and so on.
public func zip<A, B, C, D, E, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>,
  _ combine: @escaping @Sendable (A, B, C, D, E) -> U
) -> Signal<U, F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal).map(combine)
}

/// Sends the values of six sources of any kind in tuples, by position.
@_disfavoredOverload
public func zip<A, B, C, D, E, G, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>
) -> Signal<(A, B, C, D, E, G), F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal)
}

/// Sends `combine` of the first values of six sources of any kind, then of the second, and so on.
public func zip<A, B, C, D, E, G, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ combine: @escaping @Sendable (A, B, C, D, E, G) -> U
) -> Signal<U, F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal).map(combine)
}

/// Sends the values of seven sources of any kind in tuples, by position.
@_disfavoredOverload
public func zip<A, B, C, D, E, G, H, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>
) -> Signal<(A, B, C, D, E, G, H), F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal)
}

/// Sends `combine` of the first values of seven sources of any kind, then of the second, and so on.
public func zip<A, B, C, D, E, G, H, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>, _ combine: @escaping @Sendable (A, B, C, D, E, G, H) -> U
) -> Signal<U, F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal).map(combine)
}

/// Sends the values of eight sources of any kind in tuples, by position.
@_disfavoredOverload
public func zip<A, B, C, D, E, G, H, I, F>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>, _ h: some SignalSource<I, F>
) -> Signal<(A, B, C, D, E, G, H, I), F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal, h.signal)
}

/// Sends `combine` of the first values of eight sources of any kind, then of the second, and so on.
public func zip<A, B, C, D, E, G, H, I, F, U>(
  _ a: some SignalSource<A, F>, _ b: some SignalSource<B, F>, _ c: some SignalSource<C, F>,
  _ d: some SignalSource<D, F>, _ e: some SignalSource<E, F>, _ f: some SignalSource<G, F>,
  _ g: some SignalSource<H, F>, _ h: some SignalSource<I, F>,
  _ combine: @escaping @Sendable (A, B, C, D, E, G, H, I) -> U
) -> Signal<U, F> {
  zip(a.signal, b.signal, c.signal, d.signal, e.signal, f.signal, g.signal, h.signal).map(combine)
}
