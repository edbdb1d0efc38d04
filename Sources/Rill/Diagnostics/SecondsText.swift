extension Duration {
  /// The nearest multiple of `step`, which is positive. A half goes away from zero.
  func rounded(to step: Duration) -> Duration {
    let rest = attoseconds % step.attoseconds
    let towardZero = attoseconds - rest
    guard rest.magnitude >= step.attoseconds.magnitude - rest.magnitude else {
      return Duration(attoseconds: towardZero)
    }
    let away = towardZero.addingReportingOverflow(rest.signum() * step.attoseconds)
    return Duration(attoseconds: away.overflow ? towardZero : away.partialValue)
  }

  /// The exact number of seconds, with no more decimals than it takes.
  func secondsText(minimumDecimals: Int = 0) -> String {
    let places = 18
    let digits = String(attoseconds.magnitude)
    let padded = String(repeating: "0", count: Swift.max(0, places + 1 - digits.count)) + digits
    var decimals = padded.suffix(places)
    while decimals.count > minimumDecimals, decimals.last == "0" { decimals.removeLast() }
    let whole = (self < .zero ? "-" : "") + padded.dropLast(places)
    return decimals.isEmpty ? whole : "\(whole).\(decimals)"
  }
}
