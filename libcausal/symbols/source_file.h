#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace causal::symbols {

/// Finds a source file where it was compiled or, if the tree has moved, by the longest tail of its path that exists
/// in one of `roots`, in the working folder, or in a folder above those.
std::optional<std::filesystem::path> find_source(const std::filesystem::path& file,
                                                 std::vector<std::filesystem::path> roots = {});

/// The lines of the file that `find_source` finds, without their endings; none if there is no such file.
std::vector<std::string> read_source(const std::filesystem::path& file, std::vector<std::filesystem::path> roots = {});

}  // namespace causal::symbols
