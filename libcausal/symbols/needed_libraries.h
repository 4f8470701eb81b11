#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace causal::symbols {

/// The folders of a list such as PATH, in which an empty item means the working folder.
std::vector<std::filesystem::path> split_search_path(std::string_view list);

struct NeededLibraries {
  std::vector<std::string> found;    ///< Paths, in the order of loading.
  std::vector<std::string> missing;  ///< Names.
};

/// Searches as the dynamic loader would, but runs nothing.
NeededLibraries find_needed_libraries(const std::filesystem::path& program,
                                      const std::vector<std::filesystem::path>& library_path);

}  // namespace causal::symbols
