#pragma once

#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>

#include "libcausal/profile/view.h"

namespace causal::formats {

/// A cell that a spreadsheet shows as text and never runs as a formula.
std::string csv_text(std::string_view text);
void write_csv_row(std::initializer_list<std::string> cells, std::ostream& out);

/// A row for each thread, activity and stack.
void write_stacks_csv(const Profile& profile, View view, std::ostream& out);

}  // namespace causal::formats
