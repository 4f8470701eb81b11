// reading_load [SECONDS [THREADS]]: two threads, or that many, sort and fill maps at the end of 64 call paths.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

long fill_and_sort(unsigned seed) {
  std::map<std::string, int> counts;
  std::vector<unsigned> values(500);
  for (unsigned& value : values) {
    value = seed = seed * 1103515245 + 12345;
    ++counts[std::to_string(value % 200)];
  }
  std::sort(values.begin(), values.end());
  return static_cast<long>(counts.size()) + values.front();
}

template <int Layer>
__attribute__((noinline)) long descend(int depth, unsigned path) {
  if (depth == 0) return fill_and_sort(path);
  const volatile long result =
      path % 2 == 0 ? descend<(Layer + 1) % 5>(depth - 1, path / 2) : descend<(Layer + 2) % 5>(depth - 1, path / 2);
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(argc > 1 ? std::atoi(argv[1]) : 5);
  const auto work = [end] {
    for (unsigned round = 0; std::chrono::steady_clock::now() < end; ++round) descend<0>(12, round % 64);
  };
  std::vector<std::jthread> others(argc > 2 ? std::atoi(argv[2]) - 1 : 1);
  for (std::jthread& other : others) other = std::jthread(work);
  work();
}
