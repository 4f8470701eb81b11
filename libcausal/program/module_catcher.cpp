#include "libcausal/program/module_catcher.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <climits>
#include <csignal>
#include <filesystem>
#include <utility>

#include "libcausal/process/mapped_file.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/protocol/module_news.h"

namespace causal::program {
namespace {

using protocol::ModuleSighting;

/// Removes it from the front of `text`. The profiler's own entries have none.
std::optional<ModuleSighting> take_sighting(std::string_view& text) {
  if (!text.starts_with(ModuleSighting::kMark) || text.size() < ModuleSighting::kTextSize) return std::nullopt;
  const auto field = [digits = text.substr(1)](int index) {
    return process::leading_number(
        digits.substr(index * ModuleSighting::kDigitsPerField, ModuleSighting::kDigitsPerField), 16);
  };
  text.remove_prefix(ModuleSighting::kTextSize);
  return ModuleSighting{field(0), field(1), field(2)};
}

bool has_stamp(const Descriptor& file, std::uint64_t stamp) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 && protocol::stamp_of(status) == stamp;
}

/// Only the folder is resolved: the file keeps the name that the user knows.
std::string without_dots(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::canonical(path.parent_path(), error);
  return error ? path : folder / path.filename();
}

/// `/proc/self/fd/3` is no name, and would be another file to us.
bool is_telling(std::string_view path) {
  return path.starts_with('/') && !path.starts_with("/proc/") && !path.starts_with("/dev/fd/") &&
         !path.ends_with(" (deleted)");
}

void open_as_sighted(CaughtModule& module, const ModuleSighting& sighting) {
  const auto pid = static_cast<int>(sighting.pid);
  const std::optional<process::Mapping> mapping = process::file_mapping_at(pid, sighting.address);
  if (mapping) {
    module.file = process::open_mapped_file(pid, *mapping);
    module.root = process::open_foreign_root(pid);
    if (!is_telling(module.path)) module.path = mapping->path;
    if (mapping->deleted || has_stamp(module.file, sighting.stamp)) return;
  }
  // If the process did not wait for us, it may have ended, or loaded something else there.
  Descriptor at_path = process::open_regular_file(module.path);
  if (has_stamp(at_path, sighting.stamp)) module.file = std::move(at_path);
}

CaughtModule open_module(ModuleId id, std::string_view text, bool is_program) {
  const std::optional<ModuleSighting> sighting = take_sighting(text);
  CaughtModule module{id, std::string(text), is_program, Descriptor(), Descriptor()};
  if (sighting) {
    open_as_sighted(module, *sighting);
  } else {
    module.file = process::open_regular_file(module.path);
  }
  module.path = without_dots(module.path);
  return module;
}

}  // namespace

ModuleCatcher::ModuleCatcher(protocol::ModuleBoard& board) : board_(board), names_(board.paths) {
  // Signals are the main thread's business.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  watch_ = std::thread(&ModuleCatcher::keep_watch, this);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

ModuleCatcher::~ModuleCatcher() {
  is_ending_ = true;
  ++board_.paths.added;
  syscall(SYS_futex, &board_.paths.added, FUTEX_WAKE, INT_MAX);
  watch_.join();
}

std::vector<CaughtModule> ModuleCatcher::take() {
  catch_new();
  const std::lock_guard lock(mutex_);
  return std::exchange(caught_, {});
}

void ModuleCatcher::catch_new() {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : names_.take()) {
    caught_.push_back(open_module(entry.index + 1, entry.name, entry.tag == protocol::kProgram));
    board_.paths.ready[entry.index].store(protocol::kModuleHeld);
  }
}

void ModuleCatcher::keep_watch() {
  for (std::uint32_t seen = board_.paths.added; !is_ending_; seen = board_.paths.added) {
    catch_new();
    syscall(SYS_futex, &board_.paths.added, FUTEX_WAIT, seen, nullptr);
  }
}

}  // namespace causal::program
