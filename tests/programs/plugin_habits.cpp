// A library for plugin.c, whose constructor waits for other threads while the loader's lock is held.
// flags: -shared -fPIC -fopenmp
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#ifdef OWN_NEW
constexpr std::size_t kHeader = 16;
void* operator new(std::size_t size) { return static_cast<char*>(std::malloc(size + kHeader)) + kHeader; }
void operator delete(void* block) noexcept {
  std::free(block == nullptr ? block : static_cast<char*>(block) - kHeader);
}
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
#endif

namespace {

std::vector<std::string> words;

int prepare() {
  std::thread([] { words.assign(3, std::string(100, 'x')); }).join();
  int count = 0;
#pragma omp parallel for num_threads(2) schedule(static)
  for (int i = 0; i < 2; ++i) {
    if (i == 0) continue;  // The first thread holds the lock, so only the other may meet the critical section.
#pragma omp critical
    ++count;
  }
  return count;
}

const int kCount = prepare();

}  // namespace

extern "C" void plugin_step() {
  words.assign(kCount, std::string(words.back().size() + 1, 'x')), words.shrink_to_fit();
}
