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
    // A folder gets this link only once it is locked.
    if (!fs::is_symlink(entry->path() / protocol::kMemoryName, ignored)) continue;
    if (const Descriptor lock = lock_folder(*entry); lock.is_open()) remove_folder(*entry);
  }
}

fs::path make_folder() {
  const char* const wanted = std::getenv("TMPDIR");
  for (const std::string parent : {wanted == nullptr ? "" : wanted, "/tmp", "/dev/shm"}) {
    if (!parent.starts_with('/') || parent.find_first_of(" :$") != std::string::npos) continue;
    remove_abandoned_folders(parent);
    std::string path = fs::path(parent) / (std::string(kFolderPrefix) + "XXXXXX");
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

PreloadFolder::PreloadFolder(const std::vector<fs::path>& libraries, int memory_id) {
  for (const fs::path& library : libraries) {
    if (access(library.c_str(), R_OK) != 0) {
      throw Error("cannot read " + library.string() + ".\n  The installation is incomplete: install causal again.");
    }
  }
  path_ = make_folder();
  lock_ = lock_folder(path_);
  fs::create_symlink(std::to_string(memory_id), path_ / protocol::kMemoryName);
  for (const fs::path& library : libraries) {
    const fs::path link = path_ / library.filename();
    fs::create_symlink(fs::absolute(library), link);
    preload_list_ += (preload_list_.empty() ? "" : ":") + link.string();
  }
}

PreloadFolder::~PreloadFolder() { remove_folder(path_); }

}  // namespace causal::process
