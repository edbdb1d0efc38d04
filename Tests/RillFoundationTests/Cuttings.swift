import Foundation

/// Every way to cut `bytes` in three chunks, and also one byte at a time.
func everyCutting(of bytes: some Sequence<UInt8>) -> [[Data]] {
  let data = Data(bytes)
  var cuts = [data.map { Data([$0]) }]
  for first in 0...data.count {
    cuts += (first...data.count).map { [data[..<first], data[first..<$0], data[$0...]] }
  }
  return cuts
}
