// The toolchain's own modules need Glibc, but Rill's sources must not see it.
import Glibc  // error: no such module
