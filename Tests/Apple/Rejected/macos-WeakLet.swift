// What the oldest compiler that the manifest names does not have.
final class Child {
  weak let parent: AnyObject? = nil  // error: needs a later compiler
}
