#include "wallclock/recording/symbol_namer.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "libcausal/process/mapped_file.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/dwarf_file.h"
#include "libcausal/symbols/interpreter_symbols.h"

namespace causal::wallclock {
namespace {

/// The thread in whose folder of /proc `open_as` lies; 0 if there is none.
int thread_of(const ModuleFile& file) {
  constexpr std::string_view kStart = "/proc/";
  return file.open_as.starts_with(kStart)
             ? process::leading_number<int>(std::string_view(file.open_as).substr(kStart.size()))
             : 0;
}

/// `open_as` leads nowhere for a deleted file without privilege, or in a chroot.
Descriptor open_module(const ModuleFile& file) {
  const int tid = thread_of(file);
  const std::string by_address = process::process_folder(tid) + "map_files/";
  const bool is_deleted = file.open_as.starts_with(by_address);
  const std::uint64_t begin = is_deleted ? process::leading_number(file.open_as.substr(by_address.size()), 16) : 0;
  if (Descriptor named = is_deleted ? Descriptor() : process::open_regular_file(file.open_as); named.is_open())
    return named;
  for (const auto& mapping : process::parse_code_mappings(process::read_whole(process::process_folder(tid) + "maps"))) {
    if (mapping.path == file.path && (!is_deleted || mapping.begin == begin))
      return process::open_mapped_file(tid, mapping);
  }
  return Descriptor();
}

}  // namespace

void SymbolNamer::read_interpreters(int pid) {
  const std::string folder = process::process_folder(pid);
  std::error_code ignored;
  const std::string program = std::filesystem::read_symlink(folder + "exe", ignored);
  for (const process::Mapping& mapping : process::parse_code_mappings(process::read_whole(folder + "maps"))) {
    const bool is_program = mapping.path == program;
    if (mapping.deleted ||
        !(is_program || symbols::interpreter_in(mapping.path, nullptr) != symbols::Interpreter::kNone))
      continue;
    symbols::read_interpreter(symbolizer_, add_module({mapping.path, folder + "root" + mapping.path, is_program}));
  }
}

ModuleId SymbolNamer::add_module(const ModuleFile& file) {
  const Descriptor opened = open_module(file);
  if (struct stat status{}; fstat(opened.get(), &status) == 0) {
    const auto [known, is_new] = ids_.try_emplace({file.path, status.st_ino}, last_id_ + 1);
    if (!is_new) return known->second;
  }
  const Descriptor root = process::open_foreign_root(thread_of(file));
  symbolizer_.add_module(++last_id_, file.path, file.is_program, process::path_through(opened),
                         process::path_through(root));
  const ModuleInfo info = symbolizer_.info(last_id_);
  if (std::ranges::count(profile_.modules, info.build_id, &ModuleInfo::build_id) == 0) profile_.modules.push_back(info);
  return last_id_;
}

unwind::JitFrame SymbolNamer::jit_frame(int pid, unwind::Registers& registers, const unwind::CodeReader& stack) {
  for (const auto& language : symbolizer_.languages()) {
    if (const unwind::JitFrame frame = language->jit_frame(pid, registers, stack); frame.is_known) return frame;
  }
  return {};
}

AddressRange SymbolNamer::find_eh_frame(const ModuleFile& file) {
  const std::unique_ptr<symbols::ElfFile> elf = symbols::ElfFile::open(process::path_through(open_module(file)));
  const symbols::ElfFile::Section* section = elf ? elf->section(".eh_frame") : nullptr;
  return section == nullptr ? AddressRange{} : AddressRange{section->address, section->address + section->size};
}

std::string SymbolNamer::read_debug_frames(const ModuleFile& file) {
  std::unique_ptr<symbols::ElfFile> elf = symbols::ElfFile::open(process::path_through(open_module(file)));
  if (elf && elf->section(".debug_frame") == nullptr && elf->section(".zdebug_frame") == nullptr) {
    const Descriptor root = process::open_foreign_root(thread_of(file));
    elf = symbols::find_debug_file(*elf, file.path, {process::path_through(root)});
    // To open it as DWARF would inflate all its sections.
    if (elf && elf->section(".debug_frame") == nullptr) elf.reset();
  }
  return elf ? std::string(symbols::DwarfFile(*elf).section("debug_frame")) : "";
}

}  // namespace causal::wallclock
