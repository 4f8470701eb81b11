#pragma once

#include <gmock/gmock.h>

#include "formats/read_any.h"
#include "libcausal/base/error.h"
#include "tests/profile/example_profile.h"

namespace causal::formats {

using testing::HasSubstr;

inline Profile read_bytes(std::string_view bytes, const LoadOptions& options = {}) {
  return read_any(
      "in", [&] { return memory_source(bytes); }, options);
}

inline std::string warnings_of(const Profile& profile) {
  std::string text;
  for (const Warning& warning : profile.warnings) text += warning.message + "\n";
  return text;
}

inline std::string refusal_of(std::string_view bytes, const LoadOptions& options = {}) {
  try {
    read_bytes(bytes, options);
    return "accepted";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace causal::formats
