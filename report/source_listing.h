#pragma once

#include <ostream>

#include "report/source_costs.h"
#include "report/text_layout.h"

namespace causal {

/// Lists the source of the functions so named, with each line's CPU time, wait time and gain. A part of a name will do
/// if no function has the whole. Throws `Error` if the profile has no lines of such a function.
void write_source_listing(std::ostream& out, const Profile& profile, const std::string& function,
                          const SourceReader& read, const TextStyle& style);

/// A sample's weight as a time, or as the count that it is in an import. Empty for zero.
std::string describe_weight(const Profile& profile, double weight);

/// The line numbers, with those around and between them that a reader needs.
std::set<int> with_context(const std::set<int>& numbers, std::size_t file_length);

/// With blanks for tabs, which would otherwise be shown escaped.
std::string expand_tabs(const std::string& line);

}  // namespace causal
