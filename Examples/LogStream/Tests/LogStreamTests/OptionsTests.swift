import Foundation
import Testing

@testable import LogStream

struct OptionsTests {
  @Test(arguments: [
    (["app.jsonl"], "app.jsonl is not an http or https URL"),
    (["http://"], "http:// is not an http or https URL"),
    (["a", "b", "c"], "give a URL and at most one file"),
    (["--batch", "0"], "--batch needs a whole number from 1 to 100000"),
    (["--concurrency", "many"], "--concurrency needs a whole number from 1 to 64"),
    (["--retries"], "--retries needs a whole number from 0 to 1000000"),
    (["--key"], "--key needs a field's name"),
    (["--fast"], "there is no option --fast"),
  ])
  func aBadArgumentIsExplained(arguments: [String], message: String) {
    let error = #expect(throws: Exit.self) { try Options(arguments) }
    #expect(error?.status == .usage)
    #expect(error?.message == message)
  }

  @Test func optionsMayComeLastAndADashIsStandardInput() throws {
    let options = try Options(["http://127.0.0.1/logs", "-", "--linger", "5"])
    #expect(options.url.path() == "/logs")
    #expect(options.file == nil)
    #expect(options.linger == .seconds(5))
  }
}
