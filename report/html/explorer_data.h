#pragma once

#include "libcausal/profile/profile.h"
#include "report/html/packed_tables.h"

namespace causal::report {

/// Adds what the page needs to sum up any period, thread or stack by itself. Its times are in microseconds.
void pack_explorer_data(const Profile& profile, PackedTables& tables);

}  // namespace causal::report
