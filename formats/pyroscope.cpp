#include "formats/pyroscope.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "formats/pprof.h"
#include "formats/sample_collector.h"
#include "libcausal/base/error.h"
#include "libcausal/profile/digest.h"
#include "libcausal/profile/process_names.h"

namespace causal::formats {
namespace {

constexpr const char* kSmallCalleesFrame = "[other]";

void join_threads_by_name(Profile& profile) {
  TextMap<ThreadId> ids;
  std::vector<Thread> threads;
  const std::vector<std::string> roots = stack_roots(profile);
  for (Sample& sample : profile.samples) {
    const auto [entry, is_new] = ids.try_emplace(roots[sample.thread], threads.size());
    if (is_new) threads.push_back({.name = entry->first});
    sample.thread = entry->second;
    sample.cause.reset();
  }
  profile.threads = std::move(threads);
  sum_events(profile);
}

void forget_lines(Profile& profile) {
  StackTable table;
  std::vector<FrameId> plain_frames;
  for (Frame frame : profile.stacks.frames()) {
    frame.line = 0;
    plain_frames.push_back(table.intern(frame));
  }
  for (Sample& sample : profile.samples) {
    Stack stack = profile.stacks.stack(sample.stack);
    for (FrameId& frame : stack) frame = plain_frames[frame];
    sample.stack = table.intern(stack);
  }
  profile.stacks = std::move(table);
  sum_events(profile);
}

/// Replaces each branch of the call tree that weighs less than `least` by one frame, so that its caller is not blamed.
void cut_light_branches(Profile& profile, double least) {
  boost::unordered_flat_map<std::pair<std::size_t, FrameId>, std::size_t> children;
  std::vector<double> weights(1);
  for (const Sample& sample : profile.samples) {
    std::size_t node = 0;
    for (const FrameId frame : profile.stacks.stack(sample.stack)) {
      node = children.try_emplace({node, frame}, weights.size()).first->second;
      if (node == weights.size()) weights.push_back(0);
      weights[node] += sample.weight;
    }
  }
  const FrameId rest = profile.stacks.intern(Frame{kSmallCalleesFrame});
  for (Sample& sample : profile.samples) {
    Stack stack;
    std::size_t node = 0;
    for (const FrameId frame : profile.stacks.stack(sample.stack)) {
      node = children.at({node, frame});
      stack.push_back(weights[node] < least ? rest : frame);
      if (weights[node] < least) break;
    }
    sample.stack = profile.stacks.intern(stack);
  }
  sum_events(profile);
}

}  // namespace

Profile fit_for_pyroscope(Profile profile, View view, const PprofLimits& limits) {
  std::erase_if(profile.samples, [&](const Sample& sample) { return !in_view(profile, sample, view); });
  std::ranges::replace(profile.import_unit, '-', '_');  // It refuses a sample type with a dash.
  const std::size_t earlier_warnings = profile.warnings.size();
  const auto fits = [&] {
    const EncodedPprof encoded = encode_pprof(profile, view);
    return encoded.samples <= limits.samples && encoded.bytes.size() <= limits.bytes;
  };
  const auto fits_without = [&](const std::string& detail) {
    profile.warnings.resize(earlier_warnings);
    profile.warnings.push_back({"to fit Pyroscope's limits on a profile's size, left out " + detail + "."});
    return fits();
  };
  join_threads_by_name(profile);
  if (fits()) return profile;
  forget_lines(profile);
  if (fits_without("line numbers")) return profile;
  for (Thread& thread : profile.threads) thread.name.clear();
  join_threads_by_name(profile);
  if (fits_without("line numbers and thread names")) return profile;

  double total = 0;
  for (const Sample& sample : profile.samples) total += sample.weight;
  for (std::size_t branches = 2 * limits.samples; branches > 0; branches /= 2) {
    cut_light_branches(profile, total / static_cast<double>(branches));
    if (fits_without("line numbers, thread names, and the names in branches of under 1/" + std::to_string(branches) +
                     " of the total, which show as " + kSmallCalleesFrame))
      return profile;
  }
  throw Error(
      "this profile's names or labels alone pass Pyroscope's limit on a profile's size.\n  Raise the server's "
      "validation.max-profile-size-bytes, and export with --format pprof.");
}

}  // namespace causal::formats
