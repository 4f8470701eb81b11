// The compiler calls these by itself. They stay private to this library, because a sanitizer's versions must not run
// in our signal handler or on a thread that the sanitizer has not yet met.
#include <cstddef>

asm(".hidden memcpy, memmove, memset, memcmp, strlen");

// `volatile` keeps the compiler from turning each loop back into a call to the function that holds it.
extern "C" {

void* memmove(void* to, const void* from, std::size_t size) {
  auto* const target = static_cast<volatile char*>(to);
  const auto* const source = static_cast<const char*>(from);
  if (to < from) {
    for (std::size_t i = 0; i < size; ++i) target[i] = source[i];
  } else {
    while (size-- > 0) target[size] = source[size];
  }
  return to;
}

void* memcpy(void* to, const void* from, std::size_t size) __attribute__((alias("memmove")));

void* memset(void* to, int byte, std::size_t size) {
  while (size-- > 0) static_cast<volatile char*>(to)[size] = static_cast<char>(byte);
  return to;
}

int memcmp(const void* left, const void* right, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    const int difference =
        static_cast<const volatile unsigned char*>(left)[i] - static_cast<const unsigned char*>(right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (static_cast<const volatile char*>(text)[length] != '\0') ++length;
  return length;
}

}  // extern "C"
