#include "libcausal/symbols/needed_libraries.h"

#include <glob.h>

#include <deque>
#include <fstream>
#include <set>
#include <sstream>

#include "libcausal/symbols/elf_file.h"

namespace causal::symbols {
namespace {

using Folders = std::vector<std::filesystem::path>;

void append_folders(Folders& folders, const Folders& more) { folders.insert(folders.end(), more.begin(), more.end()); }

/// The folders that ldconfig puts in the loader's cache.
void read_loader_configuration(const std::filesystem::path& path, int depth, Folders& folders) {
  constexpr int kDeepestInclude = 4;
  std::ifstream file(path);
  for (std::string line; depth <= kDeepestInclude && std::getline(file, line);) {
    std::string first;
    std::string pattern;
    std::istringstream(line) >> first >> pattern;
    if (first.starts_with('/')) folders.emplace_back(first);
    glob_t matches{};
    if (first == "include" && glob((path.parent_path() / pattern).c_str(), 0, nullptr, &matches) == 0) {
      for (std::size_t i = 0; i < matches.gl_pathc; ++i)
        read_loader_configuration(matches.gl_pathv[i], depth + 1, folders);
    }
    globfree(&matches);
  }
}

Folders system_library_folders() {
  Folders folders;
  read_loader_configuration("/etc/ld.so.conf", 0, folders);
  append_folders(folders, {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  return folders;
}

Folders expand_origin(std::string list, const std::string& origin) {
  for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
    for (auto at = list.find(token); at != std::string::npos; at = list.find(token, at + origin.size())) {
      list.replace(at, token.size(), origin);
    }
  }
  return split_search_path(list);
}

std::filesystem::path locate_library(const std::string& name, const Folders& folders) {
  for (const std::filesystem::path& folder : name.find('/') == std::string::npos ? folders : Folders{""}) {
    const auto file = ElfFile::open(folder / name);
    if (file != nullptr && file->is_native()) return folder / name;
  }
  return {};
}

}  // namespace

std::vector<std::filesystem::path> split_search_path(std::string_view list) {
  Folders folders;
  for (std::size_t begin = 0; !list.empty() && begin <= list.size();) {
    const std::size_t end = std::min(list.find(':', begin), list.size());
    folders.emplace_back(begin == end ? "." : list.substr(begin, end - begin));
    begin = end + 1;
  }
  return folders;
}

NeededLibraries find_needed_libraries(const std::filesystem::path& program, const Folders& library_path) {
  struct Needer {
    std::filesystem::path path;
    Folders inherited;  ///< DT_RPATH, unlike DT_RUNPATH, also serves the libraries of libraries.
  };
  const Folders system = system_library_folders();
  NeededLibraries result;
  std::set<std::string> seen;
  std::error_code ignored;
  for (std::deque<Needer> queue{{std::filesystem::canonical(program, ignored), {}}}; !queue.empty();
       queue.pop_front()) {
    const auto file = ElfFile::open(queue.front().path);
    const ElfFile::Dynamic dynamic = file == nullptr ? ElfFile::Dynamic() : file->dynamic();
    const std::string origin = queue.front().path.parent_path();
    Folders rpath = expand_origin(dynamic.rpath, origin);
    append_folders(rpath, queue.front().inherited);
    Folders folders = dynamic.runpath.empty() ? rpath : Folders();
    for (const Folders& more : {library_path, expand_origin(dynamic.runpath, origin), system})
      append_folders(folders, more);

    for (const std::string& name : dynamic.needed) {
      if (!seen.insert(name).second) continue;
      if (const std::filesystem::path path = locate_library(name, folders); path.empty()) {
        result.missing.push_back(name);
      } else {
        result.found.push_back(path);
        queue.push_back({path, rpath});
      }
    }
  }
  return result;
}

}  // namespace causal::symbols
