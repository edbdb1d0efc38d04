// The names that the manual says need `Rill.` beside Combine.
import Combine
import Rill

typealias A = any Scheduler  // error: ambiguous
typealias B = Subscriber<Int, Never>  // error: ambiguous
typealias C = ImmediateScheduler  // error: ambiguous
typealias D = Subject<Int, Never>  // error: ambiguous
