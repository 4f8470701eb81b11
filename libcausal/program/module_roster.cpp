#include "libcausal/program/module_roster.h"

#include <sys/stat.h>

#include <filesystem>

#include "libcausal/languages/languages.h"
#include "libcausal/process/mapped_file.h"

namespace causal::program {

ModuleRoster::ModuleRoster(protocol::ModuleBoard& board, symbols::Scope scope)
    : board_(board), catcher_(board), symbolizer_(std::move(scope)) {
  languages::add_languages(symbolizer_, &board.scripts);
}

ModuleId ModuleRoster::add(const std::string& path, bool is_program) {
  struct stat file {};
  stat(path.c_str(), &file);
  const ModuleId id = board_.intern(path.c_str(), is_program, file);
  update();
  return id;
}

void ModuleRoster::update() {
  for (const CaughtModule& module : catcher_.take()) {
    symbolizer_.add_module(module.id, module.path, module.is_program, process::path_through(module.file),
                           process::path_through(module.root));
    paths_[module.id] = {module.path, symbolizer_.is_program(module.id)};
    ids_.push_back(module.id);
  }
}

bool ModuleRoster::is_own(ModuleId id) const {
  const File& file = paths_.at(id);
  const bool is_ours = std::filesystem::path(file.path).filename().string().starts_with("libcausal");
  return file.is_program || (file.path.starts_with('/') && !symbols::is_system_library(file.path) && !is_ours);
}

}  // namespace causal::program
