/// How long `retry` waits before each new attempt: exponentially longer, up to a limit.
///
/// ```swift
/// request.retry(5, backoff: Backoff(initial: .milliseconds(200), jitter: 0.5), on: .main)
/// ```
public struct Backoff: Sendable {
  private var wait: Duration
  private let multiplier: Double
  private let maximum: Duration
  private let jitter: Double
  private var generator: any RandomNumberGenerator & Sendable

  /// Describes the waits.
  ///
  /// - Parameters:
  ///   - initial: The first wait.
  ///   - multiplier: How many times longer each wait is than the one before. At least 1.
  ///   - maximum: The longest wait, or nil for no limit.
  ///   - jitter: The greatest part of each wait that is taken off at random, from 0 to 1, so that
  ///     clients which failed together do not come back together.
  ///   - generator: The source of jitter. Each subscription starts from a copy, so a seeded
  ///     generator gives the same waits every time.
  public init(
    initial: Duration, multiplier: Double = 2, maximum: Duration? = nil, jitter: Double = 0,
    using generator: any RandomNumberGenerator & Sendable = SystemRandomNumberGenerator()
  ) {
    require(multiplier >= 1, "Backoff: multiplier must be at least 1")
    require((0...1).contains(jitter), "Backoff: jitter must be between 0 and 1")
    self.maximum = (maximum ?? .never).clampedInterval
    self.multiplier = multiplier
    self.jitter = jitter
    self.generator = generator
    wait = min(initial.clampedInterval, self.maximum)
  }

  mutating func nextWait() -> Duration {
    let current = wait
    guard current > .zero, current < .never else { return current }
    // Compared as a ratio, since the product could overflow.
    wait = multiplier < maximum / current ? current * multiplier : maximum
    guard jitter > 0 else { return current }
    return max(.zero, current - current * (jitter * Double.random(in: 0..<1, using: &generator)))
  }
}
