// swift-tools-version: 6.2
import PackageDescription

let isolation = SwiftSetting.defaultIsolation(
  MainActor.self, .when(traits: ["MainActorByDefault"]))

let package = Package(
  name: "Shop",
  platforms: [.iOS(.v18), .macOS(.v15)],
  traits: [
    .trait(
      name: "MainActorByDefault",
      description: "Builds the same sources with main-actor default isolation.")
  ],
  dependencies: [.package(name: "Rill", path: "../..")],
  targets: [
    .target(name: "Shop", dependencies: ["Rill"], swiftSettings: [isolation]),
    .testTarget(
      name: "ShopTests",
      dependencies: ["Shop", "Rill", .product(name: "RillTesting", package: "Rill")],
      swiftSettings: [isolation]),
  ]
)
