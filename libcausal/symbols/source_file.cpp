#include "libcausal/symbols/source_file.h"

#include <fstream>

namespace causal::symbols {

std::optional<std::filesystem::path> find_source(const std::filesystem::path& file,
                                                 std::vector<std::filesystem::path> roots) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(file, ignored)) return file;
  roots.push_back(std::filesystem::current_path(ignored));
  const std::filesystem::path whole = file.relative_path();
  for (auto first = whole.begin(); first != whole.end(); ++first) {
    std::filesystem::path tail;
    for (auto component = first; component != whole.end(); ++component) tail /= *component;
    for (const std::filesystem::path& root : roots) {
      for (auto folder = std::filesystem::absolute(root, ignored); folder.has_relative_path();
           folder = folder.parent_path()) {
        if (std::filesystem::is_regular_file(folder / tail, ignored)) return folder / tail;
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> read_source(const std::filesystem::path& file, std::vector<std::filesystem::path> roots) {
  std::ifstream text(find_source(file, std::move(roots)).value_or(""));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace causal::symbols
