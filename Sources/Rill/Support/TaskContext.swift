/// Somebody's task-locals and priority, kept for tasks that start later, on any thread.
///
/// Swift passes task-locals on only from a task to one that it starts. So a context is a task that
/// never runs by itself: `start` runs it for one step, in which it starts the new task.
package final class TaskContext: Sendable {
  /// Holds the kept task between its steps.
  private final class Porter: TaskExecutor {
    let parked = Locked<UnownedJob?>(nil)
    let errand = Locked<(() -> Void)?>(nil)

    func enqueue(_ job: consuming ExecutorJob) {
      let job = UnownedJob(job)
      parked.withLock { $0 = job }
    }

    /// Runs the task until it has done its errand, or with none, until it has ended. The runtime may
    /// hand it back on the way.
    func run(_ errand: (() -> Void)?) {
      self.errand.withLock { $0 = errand }
      while let job = parked.withLock({ $0.take() }) {
        job.runSynchronously(on: asUnownedTaskExecutor())
        if errand != nil && self.errand.withLock({ $0 == nil }) { return }
      }
    }
  }

  /// No task-locals, for work that a thread does on behalf of others.
  package static let nobody = TaskContext(priority: nil)

  private static let scope = ThreadScoped<TaskContext>()

  /// The context that this thread has been told to use in place of its own.
  static var inUse: TaskContext? { scope.current }

  /// The context that a task would have if it started here and now.
  static func capture() -> TaskContext { inUse ?? TaskContext(keeping: Porter()) }

  private let porter: Porter?
  private let priority: TaskPriority?
  private let stepLock = Lock()

  /// A context with no task-locals.
  init(priority: TaskPriority?) { (porter, self.priority) = (nil, priority) }

  private init(keeping porter: Porter) {
    (self.porter, priority) = (porter, nil)
    Task(executorPreference: porter) {
      while porter.errand.withLock({ $0.take() })?() != nil { await Task.yield() }
    }
  }

  deinit { porter?.run(nil) }

  /// Runs `body`. The tasks that Rill starts in it, on this thread, get this context.
  package func use<Result>(_ body: () -> Result) -> Result { Self.scope.withValue(self, body) }

  func start(_ work: @escaping @Sendable () async -> Void, on executor: (any TaskExecutor)?)
    -> Task<Void, Never>
  {
    guard let porter else {
      return Task.detached(executorPreference: executor, priority: priority, operation: work)
    }
    var task: Task<Void, Never>?
    stepLock.withLock {
      porter.run { task = Task(executorPreference: executor, operation: work) }
    }
    return task!
  }
}
