import Foundation
import Rill

extension Signal where Value == Data, Failure == ReadError {
  /// Reads a file, or a named pipe, in chunks of at most `size` bytes.
  ///
  /// Each subscription opens the file, reads it on a background queue no further than downstream
  /// has room for, and closes it when it ends.
  public static func chunks(of file: URL, size: Int = 65_536) -> Self {
    require(size > 0, "chunks: size must be positive")
    guard file.isFileURL else { return .error(ReadError(.notAFileURL, path: file.absoluteString)) }
    let path = file.path(percentEncoded: false)
    return Signal { FileReader($0, path: path, chunkSize: size).start(opening: path) }
  }

  /// Reads a handle, such as a pipe or standard input, in chunks of at most `size` bytes.
  ///
  /// Reading goes on from the handle's position, and bytes are sent as soon as they come. The handle
  /// is left open. Nothing else should read it meanwhile: for two subscribers, use `share()`.
  public static func chunks(of handle: FileHandle, size: Int = 65_536) -> Self {
    require(size > 0, "chunks: size must be positive")
    return Signal {
      FileReader($0, path: nil, chunkSize: size).start(duplicating: handle.fileDescriptor)
    }
  }
}

extension Signal where Value == String, Failure == ReadError {
  /// Reads a UTF-8 file line by line, no further than downstream has room for.
  ///
  /// A line ends with LF, CRLF, CR or the end of the file, and is sent without its ending. A
  /// byte-order mark is skipped. A line that is not UTF-8, or has more than `maxLineLength` bytes,
  /// fails the signal after the lines before it.
  public static func lines(of file: URL, maxLineLength: Int = 1_048_576) -> Self {
    Signal<Data, ReadError>.chunks(of: file)
      .splittingLines(limit: maxLineLength, path: file.path(percentEncoded: false)) { $0 }
  }

  /// Reads a handle, such as a pipe or standard input, line by line, and leaves it open.
  ///
  /// It reads in chunks, so the handle may be past the last line sent when the subscription ends.
  public static func lines(of handle: FileHandle, maxLineLength: Int = 1_048_576) -> Self {
    Signal<Data, ReadError>.chunks(of: handle).splittingLines(limit: maxLineLength) { $0 }
  }
}

extension SignalSource where Value == Data {
  /// Cuts chunks of UTF-8 into lines, by the same rules as for a file.
  ///
  /// Fails with the source's error, or with a ``ReadError`` that names the line.
  public func lines(maxLineLength: Int = 1_048_576) -> Signal<String, any Error> {
    mapError { $0 as any Error }.splittingLines(limit: maxLineLength) { $0 }
  }

  fileprivate func splittingLines(
    limit: Int, path: String? = nil, failure: @escaping @Sendable (ReadError) -> Failure
  ) -> Signal<String, Failure> {
    require(limit > 0, "lines: maxLineLength must be positive")
    return transform(state: LineSplitter(limit: limit, path: path)) { splitter, chunk, output in
      do throws(ReadError) {
        try splitter.add(chunk) { output.offer($0) }
      } catch {
        output.fail(failure(error))
      }
    } onCompleted: { splitter, output in
      do throws(ReadError) {
        try splitter.finish { output.offer($0) }
      } catch {
        output.fail(failure(error))
      }
    }
  }
}

extension Emitter {
  /// Sends `value`, and returns whether more are wanted.
  fileprivate func offer(_ value: Value) -> Bool {
    send(value)
    return !isDisposed
  }
}
