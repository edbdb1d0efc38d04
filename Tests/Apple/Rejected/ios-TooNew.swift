// What came after the oldest system that the manifest names.
func start() {
  Task.immediate {}  // error: only available in iOS 26.0 or newer
}
