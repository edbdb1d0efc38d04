// What only Linux has.
import Darwin

func stackOfThisThread() {
  var attributes = pthread_attr_t()
  pthread_getattr_np(pthread_self(), &attributes)  // error: cannot find 'pthread_getattr_np'
}
