#include "libcausal/process/mapped_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "libcausal/process/loaded_image.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/process_memory.h"

namespace causal::process {
namespace {

namespace fs = std::filesystem;

bool is_file_of(const Mapping& mapping, const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_ino == mapping.inode && status.st_dev == mapping.device;
}

/// Compares the ELF headers and, which follows them, the build id.
bool starts_as_loaded(const Descriptor& file, int tid, const Mapping& mapping) {
  std::array<std::byte, 1024> stored{};
  std::array<std::byte, 1024> loaded{};
  return pread(file.get(), stored.data(), stored.size(), 0) > 0 && read_object(tid, mapping.header, loaded) &&
         stored == loaded;
}

/// The kernel writes the path from our root where it can, as for a chroot, and else from the namespace's.
Descriptor open_by_path(int tid, const Mapping& mapping) {
  const std::string paths[] = {process_folder(tid) + "root" + mapping.path, mapping.path};
  for (const std::string& path : paths) {
    if (is_file_of(mapping, path)) return open_regular_file(path);
  }
  // On btrfs and overlayfs, `stat` gives other numbers than the mapping has.
  for (const std::string& path : paths) {
    if (Descriptor file = open_regular_file(path); starts_as_loaded(file, tid, mapping)) return file;
  }
  return Descriptor();
}

/// Needs CAP_CHECKPOINT_RESTORE. A link to data is taken, since the code may have been moved to other memory.
Descriptor open_by_address(int tid, const Mapping& mapping) {
  for (const Mapping& part : parse_mappings(read_whole(process_folder(tid) + "maps"))) {
    if (part.header != mapping.header || part.is_code) continue;
    std::ostringstream link;
    link << process_folder(tid) << "map_files/" << std::hex << part.begin << '-' << part.end;
    return open_regular_file(link.str());
  }
  return Descriptor();
}

/// The process may still have the file open, and so may we.
Descriptor open_by_link(int tid, const Mapping& mapping) {
  std::error_code error;
  std::vector<fs::path> links{process_folder(tid) + "exe"};
  for (const std::string& folder : {std::string("/proc/self/fd"), process_folder(tid) + "fd"}) {
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
      links.push_back(*entry);
  }
  for (const fs::path& link : links) {
    struct stat status {};
    const bool is_it = fs::read_symlink(link, error).native().starts_with(mapping.path) &&
                       stat(link.c_str(), &status) == 0 && status.st_ino == mapping.inode;
    if (is_it) return open_regular_file(link);
  }
  return Descriptor();
}

}  // namespace

std::optional<Mapping> file_mapping_at(int tid, std::uint64_t address) {
  for (Mapping& mapping : parse_mappings(read_whole(process_folder(tid) + "maps"))) {
    if (mapping.begin <= address && address < mapping.end && mapping.header != 0) return std::move(mapping);
  }
  return std::nullopt;
}

Descriptor open_mapped_file(int tid, const Mapping& mapping) {
  Descriptor file = mapping.deleted ? Descriptor() : open_by_path(tid, mapping);
  if (!file.is_open()) file = open_by_address(tid, mapping);
  if (!file.is_open()) file = open_by_link(tid, mapping);
  return file.is_open() ? std::move(file) : copy_loaded_image(tid, mapping.header);
}

Descriptor open_regular_file(const std::string& path) {
  std::error_code ignored;
  return Descriptor(fs::is_regular_file(path, ignored) ? open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1);
}

Descriptor open_foreign_root(int tid) {
  std::error_code ignored;
  const std::string folder = process_folder(tid);
  const bool is_ours = fs::equivalent(folder + "root", "/", ignored) &&
                       fs::read_symlink(folder + "ns/mnt", ignored) == fs::read_symlink("/proc/self/ns/mnt", ignored);
  return Descriptor(is_ours ? -1 : open((folder + "root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

std::string path_through(const Descriptor& file) {
  return file.is_open() ? "/proc/self/fd/" + std::to_string(file.get()) : "";
}

}  // namespace causal::process
