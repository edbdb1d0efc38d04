import Foundation
import Testing

/// Returns when everything that is queued on the main actor now has run.
func nextMainTurn() async {
  await withCheckedContinuation { continuation in
    DispatchQueue.main.async { continuation.resume() }
  }
}

/// Runs `body` on another thread, within this turn of the main actor. Keep it short.
@MainActor func whileMainIsHeld(_ body: @escaping @Sendable () -> Void) {
  runElsewhere(body)
}
