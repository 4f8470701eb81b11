#include "libcausal/symbols/scope.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>

namespace causal::symbols {
namespace {

using Texts = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Texts prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool contains_any(std::string_view text, Texts parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != std::string_view::npos; });
}

std::string_view last_component(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool glob_matches(const std::string& glob, std::string_view path) {
  const std::string text(path);
  for (std::size_t tail = 0; tail < text.size(); ++tail) {
    const bool at_component = tail == 0 || text[tail - 1] == '/';
    if (at_component && fnmatch(glob.c_str(), &text[tail], FNM_LEADING_DIR) == 0) return true;
  }
  return false;
}

/// `libz.so` and `libz` both name `libz.so.1`.
bool names_module(const std::string& glob, std::string_view path) {
  const std::string name(last_component(path));
  const bool could_be_folder = glob.find(".so") == std::string::npos;
  if (fnmatch(glob.c_str(), name.c_str(), 0) == 0 || name.starts_with(glob + (could_be_folder ? ".so" : "."))) {
    return true;
  }
  return !could_be_folder && glob_matches(glob, path);
}

bool any_glob_matches(const std::vector<std::string>& globs, const Scope::Code& code) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    // A program often lies in a folder of its sources, so that folder must not stand for all of its code.
    return names_module(glob, code.module_path) ||
           glob_matches(glob, code.source.empty() ? code.module_path : code.source);
  });
}

/// A Java class has the path of its package.
bool is_of_jdk_or_node(std::string_view path) {
  return starts_with_any(path, {"java/", "javax/", "jdk/", "sun/", "com/sun/", "kotlin/", "kotlinx/", "scala/",
                                "node:", "node_modules/"}) ||
         contains_any(path, {"/node_modules/"});
}

bool widens_scope(std::string_view glob) {
  const std::string_view name = glob.substr(std::min(glob.find_first_not_of("*/"), glob.size()));
  const bool is_library_name = name.starts_with("lib") && name.find_first_of("/.") == std::string_view::npos;
  return is_library_name || contains_any(glob, {".so"}) || is_system_source(std::string(glob) + "/") ||
         is_system_library(std::string(glob) + "/");
}

void tidy_globs(std::vector<std::string>& globs) {
  for (std::string& glob : globs) {
    if (glob.starts_with("./")) glob.erase(0, 2);
    if (glob.size() > 1 && glob.ends_with('/')) glob.pop_back();
  }
}

/// Python's own extensions, those of installed packages, and the libraries of a conda environment. The user's own
/// extension may be installed too, and is known by its sources being here.
bool came_with_python(const Scope::Code& code) {
  if (contains_any(code.module_path, {"/lib-dynload/"})) return true;
  std::error_code ignored;
  const bool is_installed = contains_any(code.module_path, {"/site-packages/", "/dist-packages/"}) ||
                            exists(std::filesystem::path(code.module_path).parent_path() / "../conda-meta", ignored);
  return is_installed && !std::filesystem::is_regular_file(code.source, ignored);
}

}  // namespace

bool is_system_source(std::string_view path) {
  const std::string_view name = last_component(path);
  return is_of_jdk_or_node(path) || name == "causal.h" || name == "coz.h" || name == "<built-in>" ||
         starts_with_any(path, {"/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/lib64/", "/rustc/",
                                "/rust/deps/", "/cargo/registry/", "/usr/src/rustc-"}) ||
         contains_any(path, {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/usr/include/", "/libgcc/",
                             "/libstdc++-v3/", "/sysdeps/", "cargo/registry/", "cargo/git/", "/lib/rustlib/"});
}

bool is_language_runtime(std::string_view path) {
  return starts_with_any(last_component(path),
                         {"linux-vdso.", "ld-linux", "libc.so", "libm.so", "libpthread.so", "libstdc++.so", "libc++.so",
                          "libgcc_s.so", "libgomp", "libomp.so", "libstd-", "libcausal.so"});
}

bool is_python(std::string_view path) {
  const std::string_view name = last_component(path);
  return name == "python" || starts_with_any(name, {"python2", "python3", "libpython2", "libpython3"});
}

bool is_dynamic_loader(std::string_view path) { return last_component(path).starts_with("ld-linux"); }

bool is_system_library(std::string_view path) {
  if (contains_any(path, {"/site-packages/", "/dist-packages/"})) return false;
  return starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"}) || is_language_runtime(path);
}

Scope::Scope(std::vector<std::string> includes, std::vector<std::string> excludes)
    : includes_(std::move(includes)), excludes_(std::move(excludes)) {
  tidy_globs(includes_);
  tidy_globs(excludes_);
  narrowed_ = !std::ranges::all_of(includes_, widens_scope);
}

bool Scope::contains(const Code& code) const {
  if (any_glob_matches(excludes_, code)) return false;
  const bool system_module = code.is_interpreter || (!code.is_program && is_system_library(code.module_path));
  const bool system_source = code.is_dependency || is_system_source(code.source);
  for (const std::string& glob : includes_) {
    // `*.h` means the user's headers, and a library means its own code, not the headers that it inlines.
    const bool reaches_system = widens_scope(glob);
    if (code.is_dependency && !glob.starts_with("*.") && glob_matches(glob, code.source)) return true;
    if (glob_matches(glob, code.source) && (reaches_system || !(system_source || system_module))) return true;
    const bool named = names_module(glob, code.module_path) ||
                       ((code.source.empty() || reaches_system) && glob_matches(glob, code.module_path));
    if (named && (system_module ? reaches_system : !system_source)) return true;
  }
  if (narrowed_ || system_module || (!code.is_program && came_with_python(code))) return false;
  return code.source.empty() ? !code.module_has_own_lines : !system_source;
}

bool Scope::contains_script(std::string_view file, std::optional<std::string_view> path_in_library) const {
  const auto matches = [&](const std::string& glob) { return glob_matches(glob, file); };
  if (std::ranges::any_of(excludes_, matches)) return false;
  if (!path_in_library) return !narrowed_ || std::ranges::any_of(includes_, matches);
  return std::ranges::any_of(includes_, [&](const std::string& glob) {
    // `*.py` means the user's files.
    const bool names_package =
        !glob.starts_with('*') && fnmatch(glob.c_str(), std::string(*path_in_library).c_str(), FNM_LEADING_DIR) == 0;
    return names_package || (contains_any(glob, {"-packages", "lib/python"}) && matches(glob));
  });
}

bool Scope::may_be_engine(std::string_view module_path) const {
  return is_system_library(module_path) && !is_language_runtime(module_path) && !narrowed_ &&
         !any_glob_matches(excludes_, {.module_path = module_path});
}

}  // namespace causal::symbols
