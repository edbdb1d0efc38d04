// Long chains that have to stay cheap to type-check. `.ci/type-checking` compiles them.
import Rill

struct Page {
  var id = 0
  var items: [String] = []
}

struct Refusal: Error {}

func step(_ page: Page) -> Signal<Page, any Error> { .just(page) }
func typed(_ page: Page) -> Signal<Page, Refusal> { .just(page) }
func safe(_ page: Page) -> Signal<Page, Never> { .just(page) }
func load(_ page: Page) async throws -> Page { page }
func look(_ page: Page) async -> Page { page }

func checkout(tap: Subject<Void, Never>, cart: MutableProperty<Page>, user: MutableProperty<Page>) {
  _ = tap.withLatest(from: cart).flatMapFirst { step($1) }.withLatest(from: user).flatMap {
    step($1)
  }
  .flatMap { step($0).retry(2) }.flatMapLatest { step($0) }.map { $0.items.count }
  .catch { _ in .just(0) }.startWith(0).distinctUntilChanged()
}

func arithmetic(numbers: Subject<Int, Never>) {
  _ = numbers.flatMap { .just($0 * 2) }.map { $0 + 1 }.flatMap { .just($0 * 2) }.map { $0 + 1 }.map(
    \.description)
}

func buttonThenRequests(tap: Subject<Page, Never>) {
  _ = tap.flatMap { step($0) }.flatMap { step($0) }.flatMap { step($0) }.flatMap { step($0) }
    .flatMap { step($0) }.flatMap { step($0) }.flatMap { step($0) }.flatMap { step($0) }.flatMap {
      step($0)
    }.flatMap { step($0) }.flatMap { step($0) }.flatMap { step($0) }.map { $0.id }
  _ = tap.flatMap { step($0) }.flatMapLatest { step($0) }.concatMap { step($0) }.flatMapFirst {
    step($0)
  }.flatMap { step($0) }.flatMapLatest { step($0) }.concatMap { step($0) }.flatMapFirst { step($0) }
    .flatMap { step($0) }.flatMapLatest { step($0) }.concatMap { step($0) }.flatMapFirst {
      step($0)
    }.map { $0.id }
  _ = tap.flatMap { typed($0) }.flatMapLatest { typed($0) }.concatMap { typed($0) }.flatMapFirst {
    typed($0)
  }.flatMap { typed($0) }.flatMapLatest { typed($0) }.concatMap { typed($0) }.flatMapFirst {
    typed($0)
  }.flatMap { typed($0) }.flatMapLatest { typed($0) }.concatMap { typed($0) }.flatMapFirst {
    typed($0)
  }.map { $0.id }
  _ = tap.flatMap { safe($0) }.flatMapLatest { safe($0) }.concatMap { safe($0) }.flatMapFirst {
    safe($0)
  }.flatMap { safe($0) }.flatMapLatest { safe($0) }.concatMap { safe($0) }.flatMapFirst { safe($0) }
    .flatMap { safe($0) }.flatMapLatest { safe($0) }.concatMap { safe($0) }.flatMapFirst {
      safe($0)
    }.map { $0.id }
  _ = tap.flatMap { .just($0) }.flatMapLatest { .just($0) }.concatMap { .just($0) }.flatMapFirst {
    .just($0)
  }.flatMap { .just($0) }.flatMapLatest { .just($0) }.concatMap { .just($0) }.flatMapFirst {
    .just($0)
  }.flatMap { .just($0) }.flatMapLatest { .just($0) }.concatMap { .just($0) }.flatMapFirst {
    .just($0)
  }.map { $0.id }
}

func requestsAfterARequest(pages: Subject<Page, any Error>) {
  _ = pages.flatMap { step($0) }.flatMapLatest { step($0) }.concatMap { step($0) }.flatMapFirst {
    step($0)
  }.flatMap { step($0) }.flatMapLatest { step($0) }.concatMap { step($0) }.flatMapFirst { step($0) }
    .flatMap { step($0) }.flatMapLatest { step($0) }.concatMap { step($0) }.flatMapFirst {
      step($0)
    }.map { $0.id }
}

func buttonThenTasks(tap: Subject<Page, Never>) {
  _ = tap.mapAsync { try await load($0) }.mapLatestAsync { try await load($0) }.mapAsync {
    try await load($0)
  }.mapLatestAsync { try await load($0) }.mapAsync { try await load($0) }.mapLatestAsync {
    try await load($0)
  }.mapAsync { try await load($0) }.mapLatestAsync { try await load($0) }.mapAsync {
    try await load($0)
  }.mapLatestAsync { try await load($0) }.mapAsync { try await load($0) }.mapLatestAsync {
    try await load($0)
  }.map { $0.id }
}

func tasksAfterARequest(pages: Subject<Page, any Error>) {
  _ = pages.mapAsync { try await load($0) }.mapLatestAsync { try await load($0) }.mapAsync {
    try await load($0)
  }.mapLatestAsync { try await load($0) }.mapAsync { try await load($0) }.mapLatestAsync {
    try await load($0)
  }.mapAsync { try await load($0) }.mapLatestAsync { try await load($0) }.mapAsync {
    try await load($0)
  }.mapLatestAsync { try await load($0) }.mapAsync { try await load($0) }.mapLatestAsync {
    try await load($0)
  }.map { $0.id }
  _ = pages.mapAsync { await look($0) }.mapLatestAsync { await look($0) }.mapAsync {
    await look($0)
  }.mapLatestAsync { await look($0) }.mapAsync { await look($0) }.mapLatestAsync { await look($0) }
    .mapAsync { await look($0) }.mapLatestAsync { await look($0) }.mapAsync { await look($0) }
    .mapLatestAsync { await look($0) }.mapAsync { await look($0) }.mapLatestAsync { await look($0) }
    .map { $0.id }
}

func buttonThenTasksThatCannotFail(tap: Subject<Page, Never>) {
  _ = tap.mapAsync { await look($0) }.mapLatestAsync { await look($0) }.mapAsync { await look($0) }
    .mapLatestAsync { await look($0) }.mapAsync { await look($0) }.mapLatestAsync { await look($0) }
    .mapAsync { await look($0) }.mapLatestAsync { await look($0) }.mapAsync { await look($0) }
    .mapLatestAsync { await look($0) }.mapAsync { await look($0) }.mapLatestAsync { await look($0) }
    .map(\.id)
}

// A key path gives every solution a small penalty, so that overloads with a smaller one get tried.
func endingInAKeyPath(tap: Subject<Page, Never>, pages: Signal<Page, any Error>) {
  _ = tap.flatMap { safe($0) }.flatMapLatest { safe($0) }.concatMap { safe($0) }.flatMapFirst {
    safe($0)
  }.flatMap { safe($0) }.flatMapLatest { safe($0) }.concatMap { safe($0) }.flatMapFirst { safe($0) }
    .flatMap { safe($0) }.flatMapLatest { safe($0) }.concatMap { safe($0) }.flatMapFirst {
      safe($0)
    }.map(\.id)
  _ = tap.flatMap { .just($0) }.flatMapLatest { .just($0) }.concatMap { .just($0) }.flatMapFirst {
    .just($0)
  }.flatMap { .just($0) }.flatMapLatest { .just($0) }.concatMap { .just($0) }.flatMapFirst {
    .just($0)
  }.flatMap { .just($0) }.flatMapLatest { .just($0) }.concatMap { .just($0) }.flatMapFirst {
    .just($0)
  }.map(\.id)
  _ = pages.flatMap { page in
    let next = step(page)
    return next
  }.flatMapLatest { page in
    let next = step(page)
    return next
  }.concatMap { page in
    let next = step(page)
    return next
  }.flatMapFirst { page in
    let next = step(page)
    return next
  }.flatMap { page in
    let next = step(page)
    return next
  }.flatMapLatest { page in
    let next = step(page)
    return next
  }.concatMap { page in
    let next = step(page)
    return next
  }.flatMapFirst { page in
    let next = step(page)
    return next
  }.map(\.id)
  _ = tap.flatMap(safe).flatMap(safe).flatMap(safe).flatMap(safe).flatMap(safe).flatMap(safe)
    .flatMap(safe).flatMap(safe).flatMap(safe).flatMap(safe).flatMap(safe).flatMap(safe).map(\.id)
}

func joinsAndArithmetic(numbers: Subject<Int, Never>) {
  _ = numbers.merge(with: .just(1)).map { $0 + 1 }.concat(.just(2)).map { $0 * 2 }.merge(
    with: .just(1)
  ).map { $0 + 1 }.concat(.just(2)).map { $0 * 2 }.merge(with: .just(1)).map { $0 + 1 }.concat(
    .just(2)
  ).map { $0 * 2 }.map(\.description)
}
