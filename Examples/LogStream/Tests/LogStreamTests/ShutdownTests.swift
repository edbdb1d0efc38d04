import Foundation
import Testing

@Suite(.timeLimit(.minutes(2))) struct ShutdownTests {
  /// The server answers nothing until this is left.
  private let hold = DispatchGroup()
  private let server: Collector
  private let good = sampleLines(45)

  init() throws {
    hold.enter()
    server = try Collector { [hold] _ in
      hold.wait()
      return .accept
    }
  }

  /// A run whose input stays open, with batches that are full and batches that are still filling.
  private func startBusyRun() async throws -> Run {
    let run = try Run(["--batch", "10", "--linger", "3600", "--concurrency", "2", server.url])
    // The report of the bad line shows that all before it has been read.
    try run.write(text(of: good + ["bad"]))
    try await run.waitUntilItSays("skipped line 46")
    return run
  }

  @Test(arguments: [SIGTERM, SIGINT]) func aSignalFinishesWhatWasRead(signal: Int32) async throws {
    let run: Run
    do {
      defer { hold.leave() }
      run = try await startBusyRun()
      run.send(signal)
      try await run.waitUntilItSays("stopping")
    }
    let outcome = try await run.outcome()
    #expect(outcome.status == 0)
    #expect(server.lines == good.sorted())
    #expect(outcome.output == ["40\tinfo", "4\terror", "1\tfatal"])
  }

  @Test func aSecondSignalDoesNotWaitForTheServer() async throws {
    defer { hold.leave() }
    let run = try await startBusyRun()
    run.send(SIGTERM)
    try await run.waitUntilItSays("stopping")
    run.send(SIGTERM)
    let outcome = try await run.outcome()
    #expect(outcome.status == 75)
    #expect(outcome.said("unsent lines are lost"))
  }
}
