/// What the command line asks for.
struct Options {
  struct Mistake: Error {
    let message: String
  }

  var stops = Stop.all
  var isLive = false
  var wantsHelp = false
  var pictureDirectory: String?

  static var help: String {
    let margin = Stop.all.map(\.name.count).max() ?? 0
    let list = Stop.all.map { stop in
      "  \(stop.name)\(String(repeating: " ", count: margin - stop.name.count))  \(stop.lesson)"
    }
    return """
      usage: swift run tour [NAME] [--live] [--svg DIR]

      Plays scenes through Rill, and draws what happened.

        NAME        Play only this one.
        --live      Play in real time on the main scheduler, not in virtual time.
        --svg DIR   Also write each drawing to DIR/NAME.svg.
        -h, --help  Show this.

      names:
      \(list.joined(separator: "\n"))
      """
  }

  init(_ arguments: [String]) throws(Mistake) {
    var rest = arguments[...]
    var words: [String] = []
    while let argument = rest.popFirst() {
      switch argument {
      case "--live": isLive = true
      case "-h", "--help": wantsHelp = true
      case "--svg":
        guard let directory = rest.popFirst(), !directory.isEmpty, !directory.hasPrefix("-") else {
          throw Mistake(message: "--svg needs a directory")
        }
        pictureDirectory = directory
      case _ where argument.hasPrefix("-"): throw Mistake(message: "unknown option '\(argument)'")
      default: words.append(argument)
      }
    }
    guard !words.isEmpty, !wantsHelp else { return }
    // A name of two words needs no quotes.
    let name = words.joined(separator: " ")
    guard let stop = Stop.named(name) else { throw Mistake(message: "unknown name '\(name)'") }
    stops = [stop]
  }
}
