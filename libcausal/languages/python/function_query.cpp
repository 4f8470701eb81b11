#include "libcausal/languages/python/function_query.h"

#include <algorithm>
#include <filesystem>

#include "libcausal/languages/python/installed_files.h"

namespace causal::languages::python {
namespace {

bool has_tail(std::string_view whole, std::string_view tail, char separator) {
  return whole.ends_with(tail) && (whole.size() == tail.size() || whole[whole.size() - tail.size() - 1] == separator);
}

}  // namespace

FileQuery::FileQuery(std::string_view typed) : suffix_(std::filesystem::path(typed).lexically_normal()) {
  std::error_code ignored;
  is_here_ =
      std::filesystem::exists(typed, ignored) && !path_in_library(std::filesystem::absolute(typed, ignored).native());
  while (suffix_.starts_with("../")) suffix_.erase(0, 3);
}

bool FileQuery::matches(const std::string& file) const {
  return has_tail(file, suffix_, '/') && !(is_here_ && path_in_library(file));
}

FunctionQuery::FunctionQuery(std::string_view typed) : name_(typed) {
  if (const std::size_t open = typed.find(" ("); open != std::string_view::npos && typed.ends_with(')')) {
    name_ = typed.substr(0, open);
    files_.emplace_back(typed.substr(open + 2, typed.size() - open - 3));
  } else if (const std::size_t colon = typed.rfind(':'); colon != std::string_view::npos) {
    name_ = typed.substr(colon + 1);
    std::string module(typed.substr(0, colon));
    files_.emplace_back(module);
    std::ranges::replace(module, '.', '/');
    files_.emplace_back(module + ".py");
    files_.emplace_back(module + "/__init__.py");
  }
}

bool FunctionQuery::matches(const std::string& qualified_name, const std::string& file) const {
  return has_tail(qualified_name, name_, '.') &&
         (files_.empty() || std::ranges::any_of(files_, [&](const FileQuery& query) { return query.matches(file); }));
}

}  // namespace causal::languages::python
