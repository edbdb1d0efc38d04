import Foundation
import Testing

@Suite(.timeLimit(.minutes(2))) struct FailureTests {
  private let log = text(of: sampleLines(1))

  @Test(arguments: [400, 401, 404]) func aPermanentRefusalIsNotRetried(status: Int) async throws {
    let server = try Collector { _ in .refuse(status) }
    let run = try Run(["--batch", "1", server.url])
    // The input stays open, so it is the refusal that ends the run.
    try run.write(log)
    let outcome = try await run.outcome()
    #expect(outcome.status == 69)
    #expect(outcome.messages.last == "LogStream: the server answered with status \(status)")
    #expect(outcome.output.isEmpty)
    #expect(server.requests.count == 1)
  }

  @Test func aRedirectIsNotTakenForSuccess() async throws {
    let server = try Collector { $0 == 0 ? .refuse(302, headers: "Location: /in\r\n") : .accept }
    let outcome = try await Run.onFile(log.utf8, server.url)
    #expect(outcome.status == 69)
    #expect(outcome.said("redirects to \(server.url)/in"))
    #expect(outcome.said("0 accepted"))
  }

  @Test func givesUpAfterTheLastRetry() async throws {
    let server = try Collector { _ in .refuse(503) }
    let outcome = try await Run.onFile(log.utf8, "--retries", "2", server.url)
    #expect(outcome.status == 75)
    #expect(outcome.said("gave up: the server answered with status 503"))
    #expect(server.requests.count == 3)
  }

  @Test func aMissingFileIsNamed() async throws {
    let server = try Collector { _ in .accept }
    let path = URL.temporaryDirectory.appending(path: "\(UUID())").path(percentEncoded: false)
    let outcome = try await Run([server.url, path]).outcome()
    #expect(outcome.status == 66)
    #expect(outcome.said("\(path): No such file or directory"))
  }

  @Test func onlyBadLinesAreAFailureButAnEmptyFileIsNot() async throws {
    let server = try Collector { _ in .accept }
    let outcome = try await Run.onFile(log.utf8, "--key", "levle", server.url)
    #expect(outcome.status == 65)
    #expect(outcome.said(#"no line was a JSON object with the field "levle""#))
    #expect(try await Run.onFile([], server.url).status == 0)
    #expect(server.requests.isEmpty)
  }

  @Test func thereIsNoDefaultURL() async throws {
    let outcome = try await Run([]).outcome()
    #expect(outcome.status == 64)
    #expect(outcome.said("give a URL") && outcome.said("usage: LogStream"))
  }
}
