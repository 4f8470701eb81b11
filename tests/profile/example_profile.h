// A small profile with every kind of record. version-1.causal holds it, so its values never change.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "libcausal/profile/profile.h"
#include "libcausal/profile/profile_reader.h"
#include "libcausal/profile/stack_view.h"

namespace causal {

using namespace std::chrono_literals;

inline StackId add_stack(Profile& profile, const std::vector<std::string>& functions) {
  Stack stack;
  for (const std::string& function : functions) {
    stack.push_back(profile.stacks.intern(
        Frame{function, "src/shop.cpp", static_cast<int>(function.size()), "shop", function == "tally", true}));
  }
  return profile.stacks.intern(stack);
}

inline Profile example_profile() {
  Profile profile{.origin = Origin::kRun,
                  .command = {"./shop", "", "--fast"},
                  .labels = {{"version", "1.4"}},
                  .cores = 2,
                  .elapsed = 2s};
  profile.started += 1'700'000'000s;
  profile.modules = {{"/opt/shop", "c0ffee"}};
  profile.threads = {{7, 7, "shop"}, {7, 8, "caf\xe9"}};
  profile.points = {{"sale", PointKind::kThroughput}, {"order", PointKind::kLatency}};
  profile.targets = {{TargetKind::kLine, "src/shop.cpp:5", "src/shop.cpp", 5, "tally", "shop", "shop:main"}};
  profile.warnings = {{"too few visits", "src/shop.cpp:5", "sale"}};
  const StackId tally = add_stack(profile, {"main", "tally"});
  const StackId wait = add_stack(profile, {"main", "wait"});
  profile.samples = {{0, tally, Activity::kUser, 500ms, 3e6, 3},
                     {1, wait, Activity::kLock, 1500ms, 1e9, 10, Cause{0, tally, Activity::kKernel}, true},
                     {0, tally, Activity::kAllocation, 1600ms, 4096, 1}};
  profile.usage = {{0, 2s, 1s, 200ms, 600ms, 200ms, 100ms, 1, 2, 3, 4, 5, 6}};
  profile.progress = {{0, 1s, 40}, {0, 2s, 60}, {1, 2s, 2, 700ms}};
  profile.requests = {{1, 0, 0, 100ms, 200ms}, {1, 1, 1, 1200ms, 1800ms}};
  profile.pairs = {{.speedup = 50,
                    .role = Role::kScreen,
                    .washout = 1,
                    .baseline = {10ms, 20ms, 0ms, 8ms, {{0, 10, 20ms}}},
                    .experiment = {30ms, 20ms, 4ms, 8ms, {{0, 10, 16ms}, {1, 2, 16ms, 6ms, {2ms, 4ms}}}}}};
  profile.phases = {{0, 0.5}};
  return profile;
}

using Weights = std::map<std::string, double>;

inline Weights weights_of(const Profile& profile, View view = View::kCpu) {
  const StackView folded = fold_stacks(profile, view);
  Weights weights;
  for (const WeightedStack& stack : folded.stacks) {
    std::string text;
    for (const NameId name : stack.names) text += (text.empty() ? "" : ";") + folded.names[name];
    weights[text] += stack.weight;
  }
  return weights;
}

inline Profile read_profile(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return decode_profile(bytes.str(), path);
}

}  // namespace causal
