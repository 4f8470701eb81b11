#include "wallclock/stacks/address_space.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "libcausal/base/clock.h"
#include "libcausal/process/proc_file.h"

namespace causal::wallclock {
namespace {

constexpr std::size_t kCheapMapsBytes = 16 << 10;

ModuleFile locate(int tid, const process::CodeMapping& mapping) {
  const std::string folder = process::process_folder(tid);
  std::error_code error;
  const std::string program = std::filesystem::read_symlink(folder + "exe", error);
  if (program == mapping.path + (mapping.deleted ? " (deleted)" : "")) return {mapping.path, folder + "exe", true};
  if (mapping.inode == 0) return {mapping.path};
  if (!mapping.deleted) return {mapping.path, folder + "root" + mapping.path};
  // The file that now has the path would give wrong names. Only a privileged user can open the old one.
  std::ostringstream link;
  link << folder << "map_files/" << std::hex << mapping.begin << '-' << mapping.end;
  return {mapping.path, link.str()};
}

}  // namespace

LoadedModule* ModuleCache::find(int tid, const process::CodeMapping& mapping) {
  if (mapping.header == 0) return nullptr;
  const std::pair key(mapping.inode, mapping.path);
  if (const auto found = modules_.find(key); found != modules_.end()) return &found->second;
  std::optional<ModuleImage> image = ModuleImage::load(tid, mapping.header);
  if (!image) return nullptr;
  const std::string name = std::filesystem::path(mapping.path).filename();
  const bool is_runtime = name == "libcausal.so" || name == "libcausal-alloc.so";
  const ModuleFile file = locate(tid, mapping);
  if (!image->has_index()) image->build_index(tid, mapping.header, namer_.find_eh_frame(file));
  image->set_debug_frames([&namer = namer_, file] { return namer.read_debug_frames(file); });
  const ModuleId id = is_runtime ? kNoModule : namer_.add_module(file);
  return &modules_.emplace(key, LoadedModule{id, std::move(*image), is_runtime, namer_.walker_of(id)}).first->second;
}

std::optional<AddressSpace::Code> AddressSpace::code_at(int tid, std::uint64_t address) {
  const auto mapping = std::ranges::upper_bound(mappings_, address, {}, &process::CodeMapping::end);
  if (mapping == mappings_.end() || address < mapping->begin) return std::nullopt;
  std::optional<Code>& code = code_[mapping - mappings_.begin()];
  if (!code) {
    LoadedModule* module = modules_.find(tid, *mapping);
    code = Code{module, module == nullptr ? 0 : mapping->header - module->image.header_address()};
  }
  return code;
}

bool AddressSpace::refresh(int tid, Nanoseconds max_age) {
  const Nanoseconds now = monotonic_now();
  if (read_at_ && now - *read_at_ < max_age * dearness_) return false;
  const std::string maps = process::read_whole(process::process_folder(tid) + "maps");
  if (maps.empty()) return false;
  mappings_ = process::parse_code_mappings(maps);
  code_.assign(mappings_.size(), std::nullopt);
  read_at_ = now;
  dearness_ = 1 + static_cast<int>(maps.size() / kCheapMapsBytes);
  return true;
}

}  // namespace causal::wallclock
