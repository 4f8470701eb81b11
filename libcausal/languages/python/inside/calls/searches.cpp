#include "libcausal/languages/python/inside/calls/searches.h"

#include <algorithm>
#include <span>

#include "libcausal/languages/python/names/function_name.h"

namespace causal::languages::python::calls {

namespace {

using protocol::PointBoard;
using protocol::SearchBoard;

FunctionName sought_names[SearchBoard::kMaxSearches];
std::uint32_t sought_count = 0;
std::uint32_t sought_edition = 0;

Attribute co_qualname{"co_qualname"};
Attribute co_filename{"co_filename"};
Attribute co_flags{"co_flags"};

/// The bodies of modules and classes are code too.
bool is_function(Object* code) {
  constexpr long kOptimized = 1;
  const Owned flags = co_flags.of(code);
  return flags && (api.PyLong_AsLong(flags.get()) & kOptimized) != 0;
}

/// The script or module that was named on the command line. The workers of `multiprocessing` get their parent's.
std::string_view main_place() {
  Object* const arguments = api.PySys_GetObject("argv");
  Object* const all_arguments = api.PySys_GetObject("orig_argv");
  if (arguments == nullptr || all_arguments == nullptr) return {};
  const std::string_view first = text_of(api.PyList_GetItem(arguments, 0));
  if (first == "-c") return "<string>";
  if (first != "-m") return first;
  return text_of(api.PyList_GetItem(all_arguments, api.PyList_Size(all_arguments) - api.PyList_Size(arguments)));
}

void list_function(protocol::FunctionList& list, std::string_view name, std::string_view path) {
  char text[protocol::FunctionList::kNameSize] = {};
  char* end = text;
  for (std::string_view part : {name, std::string_view(" ("), path, std::string_view(")")}) {
    // The end of a long name or path says more than its start.
    constexpr std::size_t kLongestPart = sizeof text / 2 - 4;
    part.remove_prefix(part.size() - std::min(part.size(), kLongestPart));
    end = std::ranges::copy(part, end).out;
  }
  list.intern(text, 0);
}

/// The same one in every process, and for every profiler that comes.
std::uint32_t counter_for(const protocol::FunctionSearch& search, protocol::Origin origin) {
  const std::uint64_t identity = protocol::mix(protocol::mix(PointBoard::kMaxPoints, search.point), origin + 1);
  return runtime::process.shared->points.names.intern("", protocol::kProbePoint, identity);
}

void add_match(protocol::FunctionSearch& search, std::string_view name, std::string_view path, Counters& counters) {
  const protocol::Origin origin = provenance_of(path).origin;
  const std::uint32_t counter = counter_for(search, origin);
  if (counter == PointBoard::kMaxPoints || counters.is_full()) return;
  counters.add(counter);
  list_function(search.matches[origin].functions, name, path);
  search.matches[origin].counter.store(counter + 1);
}

/// Libraries have so many functions that some resemble any name.
bool is_near_miss(const FunctionName& sought, std::string_view name, protocol::Origin origin) {
  return origin == protocol::kOwnCode ? sought.resembles(name)
                                      : origin == protocol::kInstalledPackage && sought.is_namesake(name);
}

}  // namespace

void begin_searches(std::uint32_t edition) {
  sought_edition = edition;
  sought_count = edition == 0 ? 0 : std::min(board().count.load(), SearchBoard::kMaxSearches);
  for (std::uint32_t index = 0; index < sought_count; ++index) {
    const char* const typed =
        runtime::process.shared->points.names.names[board().searches[index].point % PointBoard::kMaxPoints];
    sought_names[index] = FunctionName::parse(typed);
  }
}

Counters counters_for(Object* code) {
  if (sought_count == 0 || board().edition.load() != sought_edition) return {};
  board().code_searched.fetch_add(1, protocol::kRelaxed);
  const std::span names(sought_names, sought_count);
  const Owned qualified = co_qualname.of(code);
  const std::string_view name = text_of(qualified.get());
  const auto resembles = [=](const FunctionName& sought) { return sought.resembles(name); };
  if (std::ranges::none_of(names, resembles) || !is_function(code)) return {};

  const Owned file = co_filename.of(code);
  const Owned encoded(file ? api.PyUnicode_AsEncodedString(file.get(), "utf-8", "surrogateescape") : nullptr);
  const std::string_view path = bytes_of(encoded.get());
  const std::string_view main = main_place();
  Counters counters;
  for (std::size_t index = 0; index < names.size(); ++index) {
    protocol::FunctionSearch& search = board().searches[index];
    if (names[index].matches(name, path, main)) {
      add_match(search, name, path, counters);
    } else if (is_near_miss(names[index], name, provenance_of(path).origin)) {
      list_function(search.near_misses, name, path);
    }
  }
  return counters;
}

}  // namespace causal::languages::python::calls
