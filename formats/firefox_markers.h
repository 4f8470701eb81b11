#pragma once

#include "formats/firefox_tables.h"
#include "formats/time_line.h"

namespace causal::formats::firefox {

inline double milliseconds(Nanoseconds time) { return std::chrono::duration<double, std::milli>(time).count(); }

/// How the viewer is to show the markers.
boost::json::value marker_schemas();

/// A table for each thread, and a last one for progress and experiments, which belong to none.
std::vector<Table> markers_of(const Profile& profile, View view, const std::vector<Track>& tracks,
                              SharedTables& shared);

}  // namespace causal::formats::firefox
