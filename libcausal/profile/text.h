// Names are bytes: they come from symbol tables, threads and paths, in no promised encoding.
#pragma once

#include <string>
#include <string_view>

namespace causal {

/// Writes as `\xNN` the bytes that are not UTF-8, and those of control characters other than the `allowed` ones.
std::string escape_unsafe(std::string_view text, std::string_view allowed = "");

}  // namespace causal
