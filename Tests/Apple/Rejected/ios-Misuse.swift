// Mistakes that the bindings must not let through.
import Rill
import RillCocoa
import UIKit

func linkOffTheMainActor(_ field: UITextField, _ name: MutableProperty<String>) {
  field.link(with: name)  // error: main actor-isolated instance method
}

@MainActor func linkAnotherType(_ toggle: UISwitch, _ name: MutableProperty<String>) {
  toggle.link(with: name)  // error: cannot convert
}

func readOffTheMainActor(_ field: UITextField) {
  _ = field.text  // error: main actor-isolated property 'text'
}
