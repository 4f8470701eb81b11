#pragma once

#include "libcausal/protocol/name_table.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

/// How long the segments that begin at each place have lately been. Places may share an entry. All zeros is its first
/// state.
class SegmentLengths {
 public:
  /// 0 if none has ended yet.
  [[nodiscard]] Nanos longest_from(std::uint64_t site) const { return places_[index_of(site)].longest; }

  /// Whether a fair part of their time was in ones that outlast the fine period. An interrupt makes any of them do so.
  [[nodiscard]] bool need_ticks_from(std::uint64_t site) const {
    return places_[index_of(site)].long_share > kLeastLongShare;
  }

  void note(std::uint64_t site, Nanos length, Nanos fine_period) {
    Place& place = places_[index_of(site)];
    place.longest = std::max(length, place.longest - length / kLengthMemory - 1);
    if (fine_period == 0) return;
    const float weight = std::min(1.0F, static_cast<float>(length) / static_cast<float>(kLengthMemory * fine_period));
    place.long_share += weight * ((length > fine_period ? 1.0F : 0.0F) - place.long_share);
  }

 private:
  struct Place {
    Nanos longest;
    float long_share;
  };

  static constexpr std::size_t kPlaces = 256;
  static std::size_t index_of(std::uint64_t site) { return protocol::mix(0, site) % kPlaces; }

  Place places_[kPlaces];
};

}  // namespace causal::speedup
