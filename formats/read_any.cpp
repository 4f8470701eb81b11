#include "formats/read_any.h"

#include <algorithm>
#include <array>

#include "formats/coz.h"
#include "formats/folded.h"
#include "formats/perf_script.h"
#include "formats/pprof.h"
#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/profile_reader.h"
#include "libcausal/profile/validity.h"

namespace causal::formats {
namespace {

constexpr std::string_view kFormatsRead =
    "\n  Give a profile of causal's, folded stacks, `perf script` text, pprof, or a Coz profile; gzipped or not.";

struct TextFormat {
  const char* name;
  bool (*has_line)(std::string_view line);
  Profile (*read)(Input& input, const LoadOptions& options);
};

/// A line counts for the last format that it fits. The first is taken when no line fits any.
constexpr std::array kTextFormats{
    TextFormat{"folded stacks", is_folded_line, [](Input& input, const LoadOptions&) { return read_folded(input); }},
    TextFormat{"perf script text", is_perf_script_line, read_perf_script},
    TextFormat{"a Coz profile", is_coz_line, [](Input& input, const LoadOptions&) { return read_coz(input); }},
};

/// By most of the first lines, so that a title or a stray message does not decide.
TextFormat recognise_text(std::string_view head) {
  constexpr int kEnoughLines = 200;
  const char line_end = head.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::array<int, kTextFormats.size()> votes{};
  for (int lines = 0; lines < kEnoughLines && !head.empty();) {
    std::string_view line = take_field(head, line_end);
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (trim(line).empty() || line.starts_with('#')) continue;
    ++lines;
    std::size_t fitting = votes.size();
    while (fitting > 0 && !kTextFormats.at(fitting - 1).has_line(line)) --fitting;
    if (fitting > 0) ++votes.at(fitting - 1);
  }
  return kTextFormats.at(std::ranges::max_element(votes) - votes.begin());
}

void refuse_known_strangers(std::string_view head) {
  if (head.starts_with("PERFILE2"))
    throw Error("it is perf's own file.\n  Read its text: perf script -i FILE | causal ... -");
  if (is_legacy_pprof(head)) {
    throw Error(
        "it is in one of pprof's older forms, which hold addresses.\n  Convert it: pprof -proto PROGRAM FILE | causal "
        "... -");
  }
  if (head.starts_with("\177ELF"))
    throw Error("it is a program, not a profile.\n  Profile it with `causal run` or `causal record`.");
  for (const std::string_view magic : {"\x28\xb5\x2f\xfd", "\3757zXZ", "BZh91", "PK\3\4"}) {
    if (head.starts_with(magic)) throw Error("it is compressed, and not by gzip.\n  Decompress it first.");
  }
}

Profile read_text(Input& input, const LoadOptions& options) {
  constexpr std::size_t kBytesLookedAt = 512;
  input.begin_text();
  if (input.head().substr(0, kBytesLookedAt).find('\0') != std::string_view::npos) {
    throw Error("it is binary, and in no format that we know." + std::string(kFormatsRead));
  }
  const TextFormat format = recognise_text(input.head());
  Profile profile = format.read(input, options);
  // A file that was cut off in its first line has one bad line and nothing else.
  const bool only_cut_off = input.skipped_lines() == 1 && input.last_line_is_open();
  const bool mostly_unread = input.skipped_lines() > 10 && input.skipped_lines() * 2 > input.line_number();
  if (mostly_unread ||
      (profile.samples.empty() && profile.targets.empty() && input.skipped_lines() > 0 && !only_cut_off)) {
    throw Error("as " + std::string(format.name) + ", " + figures::counted(input.skipped_lines(), "line") + " of " +
                std::to_string(input.line_number()) + " cannot be read, starting with " + input.first_skip() + "." +
                std::string(kFormatsRead));
  }
  return profile;
}

}  // namespace

Profile read_any(const std::string& name, const std::function<ByteSource()>& open, const LoadOptions& options) {
  std::string own_bytes;
  try {
    Input input(name, open());
    if (!is_profile(input.head())) {
      refuse_known_strangers(input.head());
      Profile profile = is_pprof(input.head()) ? read_pprof(input, options) : read_text(input, options);
      if (const auto defect = find_defect(profile)) throw Error(*defect + ".");
      const std::vector<Warning> warnings = input.warnings();
      profile.warnings.insert(profile.warnings.end(), warnings.begin(), warnings.end());
      return profile;
    }
    own_bytes = input.read_all();
  } catch (const Error& error) {
    throw Error("cannot read " + name + ": " + error.what());
  }
  return decode_profile(own_bytes, name);
}

}  // namespace causal::formats
