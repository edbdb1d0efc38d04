import Rill

private struct Row {
  let price: Int
  let quantity: MutableProperty<Int>
}

extension Stop {
  static let cart = Stop(
    name: "cart",
    lesson: "The total follows its rows, equal shipping is not sent, a batch is one edit.",
    rows: ["teas", "mugs", "total", "shipping"], seconds: 4
  ) { stage in
    let teas = Row(price: 4, quantity: MutableProperty(1))
    let mugs = Row(price: 9, quantity: MutableProperty(0))
    let rows = MutableProperty([teas, mugs])
    let total = Property.computed { rows.value.reduce(0) { $0 + $1.price * $1.quantity.value } }
    let shipping = total.derived { $0 >= 20 ? "free" : "paid" }.distinct()
    stage.listen("teas", to: teas.quantity)
    stage.listen("mugs", to: mugs.quantity)
    let labels = [stage.listen("total", to: total), stage.listen("shipping", to: shipping)]

    stage.at(1.0) { teas.quantity.value = 2 }
    stage.at(2.0) { teas.quantity.value = 5 }
    // One at a time, these two would take the total through 4, and shipping through "paid".
    stage.at(3.0) {
      withBatchedUpdates {
        teas.quantity.value = 1
        mugs.quantity.value = 2
      }
    }
    // `total` holds the rows and they hold its subscribers, so only disposal frees them.
    stage.at(4.0) { for label in labels { label.dispose() } }
  }
}
