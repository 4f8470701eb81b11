#pragma once

#include <cstdint>
#include <string_view>

namespace causal::experiments {

/// How a verdict is to be taken. Reports choose their colours and emphasis by this alone.
enum class Tone : std::uint8_t { kGood, kBad, kCaution, kSettled, kOpen };

/// `judge`, in ranking.cpp, chooses among them.
struct Verdict {
  std::string_view name;
  Tone tone;

  static const Verdict kPays, kSaturates, kNoEffect, kContention, kNotEnoughData, kUnreliable;

  friend bool operator==(const Verdict&, const Verdict&) = default;
};

inline constexpr Verdict Verdict::kPays{"pays", Tone::kGood};
inline constexpr Verdict Verdict::kSaturates{"saturates", Tone::kGood};
inline constexpr Verdict Verdict::kNoEffect{"no effect", Tone::kSettled};
inline constexpr Verdict Verdict::kContention{"contention", Tone::kBad};
inline constexpr Verdict Verdict::kNotEnoughData{"not enough data", Tone::kOpen};
inline constexpr Verdict Verdict::kUnreliable{"unreliable", Tone::kCaution};

constexpr bool pays(Verdict verdict) { return verdict.tone == Tone::kGood; }
/// Whether the gain is proven, for better or worse.
constexpr bool is_proven(Verdict verdict) { return pays(verdict) || verdict.tone == Tone::kBad; }

}  // namespace causal::experiments
