#include "libcausal/process/preload_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "libcausal/base/error.h"
#include "libcausal/protocol/shared.h"

namespace causal::process {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFolderPrefix = "causal-runtime-";

Descriptor lock_folder(const fs::path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  const bool is_ours = fstat(folder.get(), &status) == 0 && status.st_uid == geteuid();
  return is_ours && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

/// Only links are removed, so a folder that merely has such a name loses nothing.
void remove_folder(const fs::path& path) {
  std::error_code ignored;
  for (fs::directory_iterator entry(path, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    if (entry->is_symlink(ignored)) fs::remove(*entry, ignored);
  }
  fs::remove(path, ignored);
}

void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    if (!entry->path().filename().string().starts_with(kFolderPrefix)) continue;
    // A folder gets its links only once it is locked.
    if (fs::is_empty(*entry, ignored)) continue;
    if (const Descriptor lock = lock_folder(*entry); lock.is_open()) remove_folder(*entry);
  }
}

bool can_be_preloaded_from(const std::string& folder) {
  // The runtime keeps the paths of two libraries for its children.
  constexpr std::size_t kLongest =
      sizeof protocol::Settings::preload_list / 2 - 2 * protocol::MemoryTicket::kSpelledSize;
  return folder.starts_with('/') && folder.find_first_of(" :$") == std::string::npos && folder.size() <= kLongest;
}

fs::path make_folder(std::string_view prefix) {
  const char* const wanted = std::getenv("TMPDIR");
  for (const std::string parent : {wanted == nullptr ? "" : wanted, "/tmp", "/dev/shm"}) {
    if (!can_be_preloaded_from(parent)) continue;
    remove_abandoned_folders(parent);
    std::string path = fs::path(parent) / (std::string(prefix) + "XXXXXX");
    if (mkdtemp(path.data()) != nullptr) return path;
  }
  throw Error(
      "cannot create a folder in $TMPDIR, /tmp or /dev/shm.\n"
      "  Set TMPDIR to a writable folder with no space or colon in its path.");
}

}  // namespace

fs::path installed_runtime() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "causal" / "libcausal.so";
}

PreloadFolder::PreloadFolder(const std::vector<fs::path>& libraries, protocol::MemoryTicket ticket) {
  for (const fs::path& library : libraries) {
    if (access(library.c_str(), R_OK) != 0) {
      throw Error("cannot read " + library.string() + ".\n  The installation is incomplete: install causal again.");
    }
  }
  fs::path folder = fs::absolute(libraries.front()).parent_path();
  if (!can_be_preloaded_from(folder)) {
    folder = links_ = make_folder(ticket.is_standby ? "causal-standby-" : kFolderPrefix);
    lock_ = lock_folder(links_);
    for (const fs::path& library : libraries) fs::create_symlink(fs::absolute(library), links_ / library.filename());
  }
  std::string steps(protocol::MemoryTicket::kSpelledSize, '/');
  ticket.spell(steps.data());
  for (const fs::path& library : libraries)
    preload_list_ += (preload_list_.empty() ? "" : ":") + folder.string() + '/' + steps + library.filename().string();
}

PreloadFolder::~PreloadFolder() {
  if (!links_.empty()) remove_folder(links_);
}

}  // namespace causal::process
