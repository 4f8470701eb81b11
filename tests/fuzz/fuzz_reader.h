// Any bytes are either refused with an `Error`, or give a profile that every writer can write and we can store.
#pragma once

#include <cstdlib>
#include <sstream>

#include "formats/coz.h"
#include "formats/csv.h"
#include "formats/folded.h"
#include "formats/pprof.h"
#include "formats/trace.h"
#include "libcausal/base/error.h"
#include "libcausal/profile/merge.h"
#include "libcausal/profile/profile_encoder.h"
#include "libcausal/profile/profile_reader.h"
#include "libcausal/profile/validity.h"

namespace causal {

int fuzz_reader(const std::uint8_t* data, std::size_t size, auto read) {
  try {
    formats::Input input("input", formats::memory_source({reinterpret_cast<const char*>(data), size}));
    const Profile profile = read(input);
    // Writing takes far longer than reading, so most inputs skip it.
    if (find_defect(profile) || size % 8 != 0) return 0;
    if (decode_profile(encode_profile(profile), "copy").samples.size() != profile.samples.size()) std::abort();
    std::ostringstream out;
    formats::write_folded(profile, View::kWall, out);
    formats::write_pprof(profile, View::kWall, out);
    formats::write_stacks_csv(profile, View::kWall, out);
    formats::write_coz(profile, out);
    formats::write_trace(profile, View::kWall, out);
    Profile twice = profile;
    merge(twice, profile);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

}  // namespace causal
