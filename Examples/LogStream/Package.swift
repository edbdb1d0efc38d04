// swift-tools-version: 6.2
import PackageDescription

let package = Package(
  name: "LogStream",
  platforms: [.macOS(.v15)],
  dependencies: [.package(name: "Rill", path: "../..")],
  targets: [
    .executableTarget(
      name: "LogStream",
      dependencies: ["Rill", .product(name: "RillFoundation", package: "Rill")]),
    .testTarget(
      name: "LogStreamTests",
      dependencies: ["LogStream", "Rill", .product(name: "RillFoundation", package: "Rill")]),
  ]
)
