#include "libcausal/languages/javascript/v8_heap.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>

#include "libcausal/base/code_address.h"

namespace causal::languages {
namespace {

// The bits of a string's type, as v8-internal.h has had them for embedders since long before Node 18.
constexpr int kFormMask = 7;
enum StringForm { kSequential = 0, kJoined = 1, kExternal = 2, kSliced = 3, kThin = 5 };
constexpr int kOneByte = 8;
constexpr int kUncachedExternal = 16;

}  // namespace

V8Heap::V8Heap(const Exports& exports, RemoteMemory& memory)
    : memory_(memory),
      map_type_(exports.constant("v8dbg_class_Map__instance_type__")),
      array_length_(exports.constant("v8dbg_class_FixedArrayBase__length__")),
      array_data_(exports.constant("v8dbg_class_FixedArray__data__")),
      first_other_type_(exports.constant("v8dbg_FirstNonstringType")),
      string_length_(exports.constant("v8dbg_class_String__length__")),
      string_data_(exports.constant("v8dbg_class_SeqOneByteString__chars__")) {}

V8Object V8Heap::object_at(std::uint64_t address) {
  const std::uint64_t word = memory_.at(address);
  return (word & 5) == 1 && module_of(word) == kNoModule ? word & ~7ULL : 0;
}

int V8Heap::type_of(V8Object object) {
  const V8Object map = object == 0 ? 0 : object_at(object);
  return map == 0 || object_at(map) == 0 ? kNoType : memory_.at<std::uint16_t>(map + map_type_);
}

std::uint64_t V8Heap::field_of_type(V8Object object, const std::vector<int>& types) {
  constexpr std::uint64_t kFewFields = 4;
  for (std::uint64_t field = object + 8; object != 0 && field <= object + 8 * kFewFields; field += 8) {
    const int type = type_of(object_at(field));
    if (type != kNoType && std::ranges::count(types, type) > 0) return field;
  }
  return 0;
}

bool V8Heap::is_string(V8Object object) {
  const int type = type_of(object);
  return type != kNoType && type < first_other_type_;
}

std::u16string V8Heap::flat_characters(V8Object string, int type, std::uint64_t first, std::uint64_t count) {
  const bool is_external = (type & kFormMask) == kExternal;
  if (is_external && (type & kUncachedExternal) != 0) return {};
  const std::uint64_t data = is_external ? memory_.at(string + string_data_ + 8) : string + string_data_;
  const std::uint64_t width = (type & kOneByte) != 0 ? 1 : 2;
  const std::string bytes = memory_.bytes(data + first * width, count * width);
  std::u16string text(bytes.size() / width, u'\0');
  if (width == 2) {
    std::memcpy(text.data(), bytes.data(), bytes.size());
  } else {
    std::ranges::transform(bytes, text.begin(), [](unsigned char letter) { return letter; });
  }
  return text;
}

std::u16string V8Heap::characters_of(V8Object string) {
  constexpr int kMostParts = 4096;
  const std::uint32_t length = string_length(string);
  std::u16string text;
  std::vector<V8Object> waiting{string};
  for (int parts = 0; !waiting.empty() && parts < kMostParts && text.size() < length; ++parts) {
    const V8Object part = waiting.back();
    waiting.pop_back();
    if (!is_string(part)) return {};
    const int form = type_of(part) & kFormMask;
    const std::uint64_t fields = part + string_data_;
    if (form == kJoined) waiting.push_back(object_at(fields + 8));
    if (form == kJoined || form == kThin) waiting.push_back(object_at(fields));
    if (form == kSliced)
      text +=
          flat_characters(object_at(fields), type_of(object_at(fields)), integer_at(fields + 8), string_length(part));
    if (form == kSequential || form == kExternal) text += flat_characters(part, type_of(part), 0, string_length(part));
  }
  return text.size() == length ? text : std::u16string();
}

std::string to_utf8(std::u16string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

}  // namespace causal::languages
