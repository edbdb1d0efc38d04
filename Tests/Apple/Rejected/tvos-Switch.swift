// A control that one platform lacks.
import UIKit

@MainActor func make() { _ = UISwitch() }  // error: unavailable in tvOS
