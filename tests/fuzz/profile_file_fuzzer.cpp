// The input is one block, compressed here so that its checksum holds.
#include "libcausal/profile/compression.h"
#include "tests/fuzz/fuzz_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal;
  return fuzz_reader(data, size, [](formats::Input& input) {
    return decode_profile(ProfileEncoder::signature() + gzip(input.read_all()), "input");
  });
}
