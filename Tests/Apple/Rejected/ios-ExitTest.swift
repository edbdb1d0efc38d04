// What Swift Testing has only on the desktop.
import Testing

func crash() async {
  await #expect(processExitsWith: .failure) {}  // error: extra trailing closure
}
