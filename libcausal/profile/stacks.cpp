#include "libcausal/profile/stacks.h"

#include <boost/container_hash/hash.hpp>

namespace causal::inline profile {

std::size_t StackTable::Hash::operator()(const Frame& frame) const {
  std::size_t seed = boost::hash_value(frame.function);
  boost::hash_combine(seed, frame.file);
  boost::hash_combine(seed, frame.line);
  return seed;
}

std::size_t StackTable::Hash::operator()(const Stack& stack) const { return boost::hash_value(stack); }

FrameId StackTable::intern(const Frame& frame) {
  const auto [entry, is_new] = frame_ids_.try_emplace(frame, static_cast<FrameId>(frames_.size()));
  if (is_new) frames_.push_back(frame);
  return entry->second;
}

StackId StackTable::intern(const Stack& stack) {
  const auto [entry, is_new] = stack_ids_.try_emplace(stack, static_cast<StackId>(stacks_.size()));
  if (is_new) stacks_.push_back(stack);
  return entry->second;
}

}  // namespace causal::profile
