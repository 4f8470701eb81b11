// pprof's profile.proto, which Go, Pyroscope and Parca use.
#pragma once

#include <ostream>

#include "formats/input.h"
#include "formats/load.h"
#include "libcausal/profile/view.h"

namespace causal::formats {

/// `head` is the start of a file, after decompression.
bool is_pprof(std::string_view head);
/// The forms that came before profile.proto, which hold addresses and need the program to name them.
bool is_legacy_pprof(std::string_view head);
Profile read_pprof(Input& input, const LoadOptions& options);

struct EncodedPprof {
  std::string bytes;  ///< Not gzipped.
  std::size_t samples = 0;
};

EncodedPprof encode_pprof(const Profile& profile, View view);
/// Gzipped, as the format asks.
void write_pprof(const Profile& profile, View view, std::ostream& out);

}  // namespace causal::formats
