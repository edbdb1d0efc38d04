// swift-tools-version: 6.2
import PackageDescription

let package = Package(
  name: "Rill",
  platforms: [.iOS(.v18), .macOS(.v15), .tvOS(.v18), .watchOS(.v11), .visionOS(.v2)],
  products: [
    .library(name: "Rill", targets: ["Rill"]),
    .library(name: "RillFoundation", targets: ["RillFoundation"]),
    .library(name: "RillTesting", targets: ["RillTesting"]),
    .library(name: "RillCombine", targets: ["RillCombine"]),
    .library(name: "RillCocoa", targets: ["RillCocoa"]),
    .executable(name: "tour", targets: ["Tour"]),
    .executable(name: "conformance", targets: ["Conformance"]),
  ],
  targets: [
    .target(name: "Rill"),
    .target(
      name: "RillFoundation", dependencies: ["Rill"], resources: [.copy("PrivacyInfo.xcprivacy")]),
    .target(name: "RillTesting", dependencies: ["Rill"]),
    .target(name: "RillCombine", dependencies: ["Rill"]),
    .testTarget(name: "RillCombineTests", dependencies: ["Rill", "RillCombine", "RillTesting"]),
    .target(name: "RillCocoa", dependencies: ["Rill"]),
    .testTarget(name: "RillCocoaTests", dependencies: ["Rill", "RillCocoa", "RillTesting"]),
    .executableTarget(name: "Conformance", dependencies: ["Rill"]),
    .testTarget(name: "ConformanceTests", dependencies: ["Conformance"], exclude: ["Recordings"]),
    .executableTarget(name: "Tour", dependencies: ["Rill", "RillTesting"]),
    .testTarget(name: "TourTests", dependencies: ["Rill", "Tour"]),
    .testTarget(
      name: "RillFoundationTests", dependencies: ["Rill", "RillFoundation", "RillTesting"]),
    .testTarget(name: "RillTests", dependencies: ["Rill", "RillTesting"]),
    .testTarget(
      name: "MainActorTests", dependencies: ["Rill", "RillTesting"],
      swiftSettings: [.defaultIsolation(MainActor.self)]),
  ]
)
