#include "libcausal/languages/python/builds.h"

#include <filesystem>

#include "libcausal/languages/python/remote_memory.h"
#include "libcausal/process/mapped_file.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/symbols/elf_file.h"
#include "libcausal/symbols/scope.h"

namespace causal::languages::python {
namespace {

std::optional<Exports> read_exports(const symbols::ElfFile& file) {
  const symbols::ElfFile::Segment* const first = file.segment(PT_LOAD);
  // To search the names is much quicker than to list the symbols.
  const bool may_export =
      file.section(".dynstr") == nullptr || file.read_section(".dynstr").find(Exports::kTelltale) != std::string::npos;
  if (first == nullptr || !may_export) return std::nullopt;
  const std::vector<symbols::ElfFile::Symbol> symbols = file.symbols(".dynsym");
  const auto find = [&](std::string_view name) -> std::uint64_t {
    const auto symbol = std::ranges::find(symbols, name, &symbols::ElfFile::Symbol::name);
    return symbol == symbols.end() || !symbol->is_defined ? 0 : symbol->address - (first->address - first->offset);
  };
  return find(Exports::kTelltale) == 0 ? std::nullopt : std::optional(Exports::found_by(find));
}

std::string explain(const Build& build, const std::string& path) {
  const std::string python = "Python 3." + std::to_string(build.layout.minor);
  const std::string cause = build.support == Support::kTooOld       ? "a Python older than 3.11"
                            : build.support == Support::kTooNew     ? python + ", which is newer than this profiler"
                            : build.support == Support::kPreRelease ? "a pre-release of " + python
                            : build.support == Support::kFreeThreaded
                                ? "a free-threaded build of " + python
                                : "a build of " + python + " whose objects are laid out in another way";
  return "there are no Python frames, only native ones, since " + path + " is " + cause +
         ".\n  Use a release of CPython 3.11 to 3.14 in its usual build.";
}

}  // namespace

const std::optional<Exports>& Builds::exports_of(int tid, const process::Mapping& mapping) {
  const auto [entry, is_new] = exports_.try_emplace({mapping.inode, mapping.path});
  if (!is_new) return entry->second;
  if (const auto file = symbols::ElfFile::open(process::path_through(process::open_mapped_file(tid, mapping))))
    entry->second = read_exports(*file);
  return entry->second;
}

std::optional<Build> Builds::find(int tid) {
  const std::string folder = process::process_folder(tid);
  std::error_code ignored;
  const std::string program = std::filesystem::read_symlink(folder + "exe", ignored);
  for (const process::Mapping& mapping : process::parse_code_mappings(process::read_whole(folder + "maps"))) {
    const bool is_program = program == mapping.path + (mapping.deleted ? " (deleted)" : "");
    if (mapping.header == 0 || !(is_program || symbols::is_python(mapping.path))) continue;
    std::optional<Exports> exports = exports_of(tid, mapping);
    if (!exports) continue;
    for (std::uint64_t* const address :
         {&exports->version, &exports->runtime, &exports->code_type, &exports->float_type})
      *address += *address == 0 ? 0 : mapping.header;
    RemoteMemory memory(tid);
    // The process may be gone, or not be ours to read.
    if (value_at<std::uint32_t>(memory, mapping.header) == 0) return std::nullopt;
    const Build build = identify(memory, *exports);
    if (build.support == Support::kFull) return build;
    if (value_at<std::uint32_t>(memory, mapping.header) != 0) refusals_.insert(explain(build, mapping.path));
  }
  return std::nullopt;
}

}  // namespace causal::languages::python
