// Is compiled in many ways by the tests, which find lines by the marks in their comments. Never run.
#include <cstdlib>

extern "C" int puts(const char* text);

volatile long sink;

namespace geometry {
namespace {

inline __attribute__((always_inline)) void scale(long value) {
  sink = value * 7919;  // [scale]
}

}  // namespace

template <typename Value>
struct Grid {
  __attribute__((noinline)) static void fill(Value count) {
    for (Value i = 0; i < count; ++i) {
      scale(i + sink);  // [call scale]
    }
  }
};

}  // namespace geometry

__attribute__((noinline)) void parse(const char* text) {
  // [no code]
  sink = atoi(text);  // [atoi]
}

__attribute__((noinline)) void parse(long value) { sink = value + 3; }

#define TEN(statement) \
  statement statement statement statement statement statement statement statement statement statement

// So large that, once the linker has moved it to address 0, its lines overlap those of live code.
void discarded() {
  TEN(TEN(TEN(sink = sink + 1;)))  // [discarded]
}

int main(int count, char** words) {
  const auto announce = [&]() __attribute__((noinline)) {  // [lambda]
    sink = puts(words[0]);                                 // [announce]
  };
  announce();
  parse(words[1]);
  parse(long{count});
  geometry::Grid<int>::fill(count);
}
