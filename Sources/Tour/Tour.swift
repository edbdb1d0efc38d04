import Foundation
import Rill

/// `swift run tour`.
@main struct Tour {
  static let legend =
    "^ subscribes   | completes   # fails   ! is disposed   > goes on   ( ) at one time"

  let output: @Sendable (String) -> Void
  let complain: @Sendable (String) -> Void

  static func main() async {
    // Unbuffered, so that `--live` is live through a pipe too.
    let tour = Tour(
      output: { try? FileHandle.standardOutput.write(contentsOf: Data("\($0)\n".utf8)) },
      complain: { try? FileHandle.standardError.write(contentsOf: Data("tour: \($0)\n".utf8)) })
    exit(await tour.run(Array(CommandLine.arguments.dropFirst())))
  }

  /// Returns the exit status.
  func run(_ arguments: [String]) async -> Int32 {
    let options: Options
    do {
      options = try Options(arguments)
    } catch {
      complain("\(error.message)\n\n\(Options.help)")
      return 2
    }
    guard !options.wantsHelp else {
      output(Options.help)
      return 0
    }

    output(Self.legend)
    for stop in options.stops {
      output("\n\(stop.name)\n\(stop.lesson)\n")
      let timeline = options.isLive ? await playLive(stop) : stop.play()
      output(timeline.text())
      guard let path = options.pictureDirectory else { continue }
      let directory = URL(fileURLWithPath: path, isDirectory: true)
      let file = directory.appendingPathComponent(stop.pictureName)
      do {
        try FileManager.default.createDirectory(at: directory, withIntermediateDirectories: true)
        try timeline.svg(title: stop.name).write(to: file, atomically: true, encoding: .utf8)
        output("\nwrote \(file.relativePath)")
      } catch {
        complain("cannot write \(file.relativePath): \(error.localizedDescription)")
        return 1
      }
    }
    return 0
  }

  private func playLive(_ stop: Stop) async -> SignalTimeline {
    defer { output("") }
    return await stop.playLive { entry in
      // Without its origin, which is the same for all.
      output("  " + entry.description.replacing(" (\(entry.fileID):\(entry.line))", with: ""))
    }
  }
}
