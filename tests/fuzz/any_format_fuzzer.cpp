#include "formats/read_any.h"
#include "tests/fuzz/fuzz_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal;
  return fuzz_reader(data, size, [](formats::Input& input) {
    const std::string bytes = input.read_all();
    return formats::read_any("input", [&] { return formats::memory_source(bytes); }, {});
  });
}
