#include "tests/fuzz/fuzz_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal;
  return fuzz_reader(data, size, [](formats::Input& input) { return read_coz(input); });
}
