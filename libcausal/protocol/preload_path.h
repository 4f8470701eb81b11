// How the runtime finds its shared memory: the path that it is preloaded through spells the memory's id.
//
// Between the folder and the file's name stand 32 steps that lead nowhere, `./` for a one and `//` for a zero. So the
// id reaches every process that the runtime reaches, and depends on no file or second variable that could be cleaned
// away.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace causal::protocol {

struct MemoryTicket {
  static constexpr std::int32_t kNoMemory = 0x7fffffff;
  static constexpr std::size_t kSpelledSize = 64;

  std::int32_t id = kNoMemory;  ///< Of a System V segment.
  /// No profiler holds the memory, so a process that finds it gone makes another.
  bool is_standby = false;

  constexpr void spell(char* steps) const {
    const std::uint32_t bits = 2 * static_cast<std::uint32_t>(id) + (is_standby ? 1 : 0);
    for (std::size_t bit = 0; 2 * bit < kSpelledSize; ++bit) {
      steps[2 * bit] = ((bits >> bit) & 1) != 0 ? '.' : '/';
      steps[2 * bit + 1] = '/';
    }
  }

  /// Where in a library's path the steps begin; nothing if it is too short.
  static constexpr std::optional<std::size_t> place_in(std::string_view path) {
    const std::size_t name = path.rfind('/') + 1;
    return name > kSpelledSize ? std::optional(name - kSpelledSize) : std::nullopt;
  }

  static constexpr std::optional<MemoryTicket> read(std::string_view path) {
    const std::optional<std::size_t> place = place_in(path);
    if (!place) return std::nullopt;
    std::uint32_t bits = 0;
    for (std::size_t bit = 0; 2 * bit < kSpelledSize; ++bit) {
      const char* const step = path.data() + *place + 2 * bit;
      if ((step[0] != '.' && step[0] != '/') || step[1] != '/') return std::nullopt;
      bits |= (step[0] == '.' ? 1U : 0U) << bit;
    }
    return MemoryTicket{static_cast<std::int32_t>(bits / 2), bits % 2 != 0};
  }
};

}  // namespace causal::protocol
