import Foundation
import Rill
import RillTesting
import Testing

#if canImport(FoundationXML)
  import FoundationXML
#endif

@Suite struct SignalTimelineTests {
  let scheduler = TestScheduler()
  let subject = Subject<String, TestError>()
  let timeline: SignalTimeline

  init() { timeline = SignalTimeline(timedBy: scheduler) }

  private func send(_ values: String..., after delay: Duration = .seconds(1)) {
    scheduler.advance(by: delay)
    for value in values { subject.send(value) }
  }

  @Test func drawsEveryKindOfEventOnOneAxis() {
    timeline.record(subject, as: "all")
    let leaver = timeline.record(subject, as: "all")
    send("a", "b")
    timeline.record(subject.take(1), as: "late")
    timeline.record(Signal<Int, Never>.never, as: "open")
    send("c")
    leaver.dispose()
    send(after: .seconds(2))
    subject.fail(TestError())
    #expect(
      timeline.text(width: 66) == """
        seconds  0       1       2                4
        all #1   ^-------(a b)---c----------------#"TestError(code: 0)"
        all #2   ^-------(a b)---(c !)
        late             ^-------(c |)
        open             ^---------------------------------------------->
        """)
  }

  /// Not test arguments, since the runner would print them raw.
  private static let values = [
    ("a", "a", 1), ("日本", "日本", 4), ("한", "한", 2), ("\u{1112}\u{1161}\u{11AB}", "한", 2),
    ("ｶﾞ", "ｶﾞ", 2), ("e\u{301}", "é", 1), ("👩‍👩‍👧", "👩‍👩‍👧", 2), ("🇳🇱", "🇳🇱", 2), ("❤️", "❤️", 2),
    ("👍🏽", "👍🏽", 2), ("1️⃣", "1️⃣", 2), ("()", "()", 2), ("", #""""#, 2), ("-1", #""-1""#, 4),
    ("|", #""|""#, 3), (#"a "b""#, #""a \"b\"""#, 9), ("\r\n\t\\", #"\r\n\t\\"#, 8),
    ("\u{1B}[2J", #"\u{1B}[2J"#, 9), ("\u{301}", #"\u{301}"#, 7), ("\u{202E}", #"\u{202E}"#, 8),
  ]

  @Test func valuesStayTextAndLineUp() {
    for (value, drawn, columns) in Self.values {
      let timeline = SignalTimeline(timedBy: scheduler)
      timeline.record(subject, as: "名前")
      send(value)
      send("z")
      let gap = String(repeating: " ", count: columns)
      #expect(timeline.text(width: 15 + columns) == "seconds  0 1\(gap)2\n名前     ^-\(drawn)-z->")
    }
  }

  @Test func drawsNoTimeAtAll() {
    #expect(timeline.text() == "seconds  0")
    timeline.record(Signal.from([1, 2]), as: "now")
    #expect("\(timeline)" == "seconds  0\nnow      (^ 1 2 |)")
  }

  @Test func keepsCloseEventsApartInAHugeSpan() {
    timeline.record(subject, as: "x")
    send("a", after: .milliseconds(1))
    send("b", after: .microseconds(400))
    send("c", after: .microseconds(600))
    send("d", after: .seconds(1_000_000_000_000_000))
    #expect(
      timeline.text(width: 60) == """
        seconds  0 0.001 0.002                1000000000000000.002
        x        ^-(a b)-c--------------------d-------------------->
        """)
    #expect(timeline.text(width: .max).count < 30_000)
  }

  @Test func goesOnInBlocksAndKeepsTheGivenOrder() {
    let timeline = SignalTimeline(timedBy: scheduler, rowOrder: ["short"])
    timeline.record(subject, as: "long")
    timeline.record(subject.take(1), as: "short")
    for value in ["one", "two", "three"] { send(value) }
    #expect(
      timeline.text(width: 20) == """
        seconds  0 1
        short    ^-(one |)
        long     ^-one----->

        seconds  2   3
        long     two-three->
        """)
  }

  @Test func svgIsWellFormedWhateverTheValues() {
    final class Texts: NSObject, XMLParserDelegate {
      var all = ""
      func parser(_ parser: XMLParser, foundCharacters string: String) { all += string }
    }
    timeline.record(subject, as: "<b>")
    send("</text><g>&amp;", "<\u{338}", "\0\u{FFFF}", "]]>", "日本👍🏽")
    subject.fail(TestError())
    let parser = XMLParser(data: Data(timeline.svg(title: "a & b").utf8))
    let texts = Texts()
    parser.delegate = texts
    #expect(parser.parse() && parser.parserError == nil)
    #expect(
      texts.all.split(separator: "\n") == [
        "a & b", "a & b", "seconds", "0", "1", "<b>", "</text><g>&amp;", "<\u{338}",
        #"\u{0}\u{FFFF}"#, "]]>", "日本👍🏽", "× TestError(code: 0)",
      ])
  }

  @Test func rejectsArgumentsThatCanOnlyBeBugs() async {
    let results = [
      await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
        _ = SignalTimeline(resolution: .zero)
      },
      await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
        _ = SignalTimeline().text(width: 0)
      },
    ]
    let messages = results.map { String(decoding: $0?.standardErrorContent ?? [], as: UTF8.self) }
    #expect(messages[0].contains("SignalTimeline: resolution must be positive"))
    #expect(messages[1].contains("text: width must be positive"))
  }
}
