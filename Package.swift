// swift-tools-version: 6.2
import PackageDescription

let package = Package(
  name: "Rill",
  platforms: [.iOS(.v18), .macOS(.v15), .tvOS(.v18), .watchOS(.v11), .visionOS(.v2)],
  products: [
    .library(name: "Rill", targets: ["Rill"]),
    .library(name: "RillTesting", targets: ["RillTesting"]),
  ],
  targets: [
    .target(name: "Rill"),
    .target(name: "RillTesting", dependencies: ["Rill"]),
    .testTarget(name: "RillTests", dependencies: ["Rill", "RillTesting"]),
  ]
)
