// How much a file that is read may hold. Each is far above what real profiles reach.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace causal::inline profile {

/// A folded line is a whole stack, and C++ names run to kilobytes each.
inline constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxStackDepth = 100'000;
/// A binary file, or one block of ours, after decompression. Text is streamed and may be of any size.
inline constexpr std::size_t kMaxBinaryBytes = std::size_t{1} << 30;
/// What the records of one binary file may take in memory.
inline constexpr std::uint64_t kMaxDecodedBytes = std::uint64_t{4} << 30;

/// These two leave room to add many of them without overflow.
inline constexpr std::chrono::nanoseconds kMaxDuration = std::chrono::years(10);
inline constexpr double kMaxWeight = 1e30;

/// Real profiles shrink up to about 150 times, and a decompression bomb about 1,000 times.
constexpr bool is_decompression_bomb(std::uint64_t compressed_bytes, std::uint64_t inflated_bytes) {
  return inflated_bytes > (std::uint64_t{128} << 20) && inflated_bytes / 400 > compressed_bytes;
}

}  // namespace causal::profile
