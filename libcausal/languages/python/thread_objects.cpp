#include "libcausal/languages/python/thread_objects.h"

#include "libcausal/languages/python/objects/code.h"

namespace causal::languages::python {
namespace {

/// An object's attributes: the keys, and their values unless those lie beside the keys.
struct Attributes {
  std::uint64_t keys;
  std::uint64_t values;
};

/// An instance has no dictionary until somebody asks for it, but only values, for keys that its class keeps.
Attributes attributes_of(RemoteMemory& memory, const Layout& layout, std::uint64_t object) {
  constexpr std::uint64_t kDictionaryBefore = 24;
  constexpr std::uint64_t kValuesBefore = 32;
  constexpr std::uint64_t kDictionaryKeys = 32;
  constexpr std::uint64_t kDictionaryValues = 40;
  const std::uint64_t head_of_values = layout.minor >= 13 ? 8 : 0;
  const std::uint64_t dictionary = value_at(memory, object - kDictionaryBefore);
  if (dictionary != 0 && dictionary % 2 == 0) {
    const std::uint64_t values = value_at(memory, dictionary + kDictionaryValues);
    return {value_at(memory, dictionary + kDictionaryKeys), values == 0 ? 0 : values + head_of_values};
  }
  const std::uint64_t type = value_at(memory, object + offset::kType);
  const std::uint64_t values = layout.minor == 11   ? value_at(memory, object - kValuesBefore)
                               : layout.minor == 12 ? dictionary + 1
                                                    : object + value_at(memory, type + offset::kTypeBasicSize);
  return {value_at(memory, type + layout.type_shared_keys), values + head_of_values};
}

std::uint64_t attribute(RemoteMemory& memory, const Layout& layout, std::uint64_t object, std::string_view name) {
  constexpr std::uint64_t kMostEntries = 64;
  const auto [keys, values] = attributes_of(memory, layout, object);
  struct {
    std::uint64_t references;
    std::uint8_t log_of_size, log_of_index_bytes, has_text_keys;
    std::uint64_t usable, entries;
  } head{};
  if (!memory.read(keys, &head, sizeof head) || head.has_text_keys == 0 || head.log_of_index_bytes > 32) return 0;
  const std::uint64_t entries = keys + sizeof head + (1ULL << head.log_of_index_bytes);
  for (std::uint64_t index = 0; index < std::min(head.entries, kMostEntries); ++index) {
    const std::uint64_t entry = entries + 16 * index;
    if (has_text(memory, layout, value_at(memory, entry), name))
      return value_at(memory, values == 0 ? entry + 8 : values + 8 * index);
  }
  return 0;
}

}  // namespace

std::uint64_t find_thread_object(RemoteMemory& memory, const Build& build, std::uint64_t thread) {
  LiveFrame outermost;
  walk_frames(memory, build.layout, thread, [&](const LiveFrame& frame) {
    if (frame.code != 0) outermost = frame;
    return true;
  });
  const std::optional<Code> code = read_code(memory, build, outermost.code, 0);
  if (!code || !has_text(memory, build.layout, code->name, "Thread._bootstrap")) return 0;
  return local_variable(memory, build.layout, outermost.address, outermost.code, "self");
}

std::string name_in(RemoteMemory& memory, const Layout& layout, std::uint64_t thread_object) {
  char room[128];
  return std::string(read_text(memory, layout, attribute(memory, layout, thread_object, "_name"), room));
}

}  // namespace causal::languages::python
