#pragma once

#include <ostream>

#include "report/findings/source_costs.h"

namespace causal::report {

/// One page that needs no network and no other file. It holds excerpts of the source files that `read` finds.
void write_html_report(std::ostream& out, const Profile& profile, const SourceReader& read);

}  // namespace causal::report
