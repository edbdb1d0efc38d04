#if canImport(ObjectiveC)
  import Foundation
  import ObjectiveC
  import Rill

  extension NSObject: LifetimeOwner {}

  // On the protocol, so that a subclass may still declare a `lifetime` of its own.
  extension NSObjectProtocol where Self: NSObject {
    /// A lifetime that ends when this object is freed. Safe from any thread.
    ///
    /// ```swift
    /// prices.subscribe { print($0) }.dispose(with: controller.lifetime)
    /// ```
    ///
    /// Do not store it: it would not end until you let go of it too.
    public var lifetime: Lifetime {
      // Safe: the address is only compared, and `associations` is never freed.
      let key = UnsafeRawPointer(Unmanaged.passUnretained(associations).toOpaque())
      return associations.withLock { _ in
        if let lifetime = objc_getAssociatedObject(self, key) as? Lifetime { return lifetime }
        let lifetime = Lifetime()
        // An atomic association would autorelease the lifetime, which would then end late.
        objc_setAssociatedObject(self, key, lifetime, .OBJC_ASSOCIATION_RETAIN_NONATOMIC)
        return lifetime
      }
    }
  }

  private let associations = Locked(())
#endif
