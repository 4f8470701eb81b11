#pragma once

#include <span>

#include "bindings/cli/command_line.h"

namespace causal::cli {

struct Verb {
  std::string_view name;
  std::string_view summary;
  int (*main)(const Arguments& arguments);
};

std::span<const Verb> verbs();

}  // namespace causal::cli
