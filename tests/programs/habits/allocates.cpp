/* Allocates in every way from several threads. The tests also run it on other allocators. */
#include <memory>
#include <string>

#include "habit.h"

struct alignas(256) Wide {
  char bytes[256];
};

static void* churn(void* units) {
  for (long i = 0; i < reinterpret_cast<long>(units); ++i) {
    const auto wide = std::make_unique<Wide[]>(1 + i);
    const std::string text(1000 + i, 'x');
    CHECK(reinterpret_cast<std::uintptr_t>(wide.get()) % alignof(Wide) == 0 && text.back() == 'x');
    toil(1);
  }
  return nullptr;
}

int main() {
  const pthread_t thread = spawn(churn, kUnits / 2);
  churn(reinterpret_cast<void*>(kUnits / 2));
  pthread_join(thread, nullptr);
  puts("freed");
}
