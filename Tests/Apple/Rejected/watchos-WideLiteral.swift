// An `Int` has 32 bits on Apple Watch.
let century = Duration.seconds(3_155_760_000)  // error: overflows a 32-bit integer
