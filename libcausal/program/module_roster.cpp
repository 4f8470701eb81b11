#include "libcausal/program/module_roster.h"

#include <sys/stat.h>

#include <filesystem>

namespace causal::program {

namespace {

/// Only the folder is resolved: the file keeps the name that the user knows.
std::string without_dots(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::canonical(path.parent_path(), error);
  return error ? path : folder / path.filename();
}

}  // namespace

ModuleId ModuleRoster::add(const std::string& path, bool is_program) {
  struct stat file {};
  stat(path.c_str(), &file);
  const ModuleId id = board_.intern(path.c_str(), is_program, file);
  update();
  return id;
}

void ModuleRoster::update() {
  for (const auto& entry : names_.take()) {
    const ModuleId id = entry.index + 1;
    const File& file = paths_[id] = {without_dots(entry.name), entry.tag == protocol::kProgram};
    // The name came from the program, and opening a pipe or a device could block us.
    std::error_code ignored;
    const bool is_safe = !std::filesystem::is_other(std::filesystem::status(file.path, ignored));
    symbolizer_.add_module(id, is_safe ? file.path : "", file.is_program);
    ids_.push_back(id);
  }
}

bool ModuleRoster::is_own(ModuleId id) const {
  const File& file = paths_.at(id);
  const bool is_ours = std::filesystem::path(file.path).filename().string().starts_with("libcausal");
  return file.is_program || (file.path.starts_with('/') && !symbols::is_system_library(file.path) && !is_ours);
}

}  // namespace causal::program
