#include "wallclock/recording/symbol_namer.h"

#include <algorithm>

#include "libcausal/symbols/elf_file.h"

namespace causal::wallclock {

ModuleId SymbolNamer::add_module(const ModuleFile& file) {
  symbolizer_.add_module(++last_id_, file.path, file.is_program, file.open_as);
  const ModuleInfo info = symbolizer_.info(last_id_);
  if (std::ranges::count(profile_.modules, info.build_id, &ModuleInfo::build_id) == 0) profile_.modules.push_back(info);
  return last_id_;
}

AddressRange SymbolNamer::find_eh_frame(const ModuleFile& file) {
  const std::unique_ptr<symbols::ElfFile> elf = symbols::ElfFile::open(file.open_as);
  const symbols::ElfFile::Section* section = elf ? elf->section(".eh_frame") : nullptr;
  return section == nullptr ? AddressRange{} : AddressRange{section->address, section->address + section->size};
}

}  // namespace causal::wallclock
