// Folded stacks: `main;parse;read 12` on each line.
#pragma once

#include <ostream>
#include <string_view>

#include "formats/input.h"
#include "libcausal/profile/stack_view.h"

namespace causal::formats {

bool is_folded_line(std::string_view line);
Profile read_folded(Input& input);

/// The names joined by semicolons, with those that they hold written as colons. A space goes before what would
/// read as a comment.
std::string folded_stack(const std::vector<std::string>& names, const std::vector<NameId>& stack);
/// Our own measures are whole numbers, since some tools take no others. Imported fractions stay.
std::string folded_weight(double weight, Origin origin);

void write_folded(const Profile& profile, View view, std::ostream& out);

}  // namespace causal::formats
