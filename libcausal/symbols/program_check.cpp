#include "libcausal/symbols/program_check.h"

#include <elf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "libcausal/base/error.h"
#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/module.h"
#include "libcausal/symbols/needed_libraries.h"

namespace causal::symbols {
namespace {

namespace fs = std::filesystem;
using ProblemKind = ProgramProblem::Kind;

bool can_execute(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

void require_executable(const fs::path& path, const std::string& name) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) {
    throw Error("cannot run " + name + ": there is no such file.\n  Check the path, or build the program first.",
                ExitStatus::kNotFound);
  }
  if (can_execute(path)) return;
  const std::string why = error                         ? error.message() + ".\n  Check the permissions of its folders."
                          : fs::is_regular_file(status) ? "it is not executable.\n  Try: chmod +x " + path.string()
                                                        : "it is not a regular file.\n  Name the program itself.";
  throw Error("cannot run " + name + ": " + why, ExitStatus::kCannotExecute);
}

fs::path locate_program(const std::string& name, const SearchPaths& paths) {
  const fs::path folder = paths.folder;
  if (name.find('/') != std::string::npos) {
    require_executable(folder / name, name);
    return folder / name;
  }
  std::error_code ignored;
  fs::path refused;
  for (const fs::path& place : split_search_path(paths.programs)) {
    fs::path candidate = folder / place / name;
    if (can_execute(candidate)) return candidate;
    if (refused.empty() && fs::is_regular_file(candidate, ignored)) refused = candidate;
  }
  if (!refused.empty()) require_executable(refused, name);
  const std::string fix = fs::is_regular_file(folder / name, ignored) ? "For the file in this folder, write ./" + name
                                                                      : "Check the name, or give its path.";
  throw Error("cannot run " + name + ": it is not found on PATH.\n  " + fix, ExitStatus::kNotFound);
}

/// What runs `script`: the program on its `#!` line, or the one that `env` is given there. Empty with no such line.
fs::path interpreter_of(const fs::path& script, const SearchPaths& paths) {
  constexpr std::size_t kLongestFirstLine = 256;  // The kernel's limit.
  std::string line(kLongestFirstLine, '\0');
  std::ifstream(script).getline(line.data(), kLongestFirstLine);
  line.resize(line.find('\0'));
  if (!line.starts_with("#!")) return {};
  std::istringstream words(line.substr(2));
  std::string name;
  if (!(words >> name)) return {};
  if (line.ends_with(name + "\r")) {
    throw Error("cannot run " + script.string() + ": its #! line ends in a carriage return.\n" +
                    "  Save it with Unix line endings.",
                ExitStatus::kNotFound);
  }
  fs::path interpreter = fs::path(paths.folder) / name;
  require_executable(interpreter, name + ", the interpreter of " + script.string());
  if (interpreter.filename() == "env" && words >> name && name[0] != '-' && name.find('=') == std::string::npos) {
    return locate_program(name, paths);
  }
  return interpreter;
}

/// The loader ignores LD_PRELOAD when a program starts with more privilege than its caller has.
std::string gained_privilege(const std::string& path) {
  struct stat file {};
  struct statvfs mount {};
  if (stat(path.c_str(), &file) != 0 || statvfs(path.c_str(), &mount) != 0 || (mount.f_flag & ST_NOSUID) != 0)
    return {};
  if ((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid()) return "is setuid";
  if ((file.st_mode & S_ISGID) != 0 && file.st_gid != getgid()) return "is setgid";
  if (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0) return "has file capabilities";
  return {};
}

void require_loader(const ElfFile& file, const std::string& name) {
  const ElfFile::Segment* segment = file.segment(PT_INTERP);
  if (segment == nullptr) return;
  const std::string loader(ByteReader(file.read(segment->offset, segment->size)).c_string());
  if (access(loader.c_str(), F_OK) == 0) return;
  throw Error("cannot run " + name + ": its loader " + loader + " does not exist.\n" +
                  "  It was built for another system or C library. Rebuild it on this one.",
              ExitStatus::kNotFound);
}

std::optional<ProgramProblem> loading_problem(const ElfFile& file, const std::string& name) {
  if (!file.is_native()) {
    const std::string cause = file.is_64_bit() ? " is built for another processor" : " is a 32-bit program";
    return {{ProblemKind::kForeign, name + cause + ", so the profiler's library cannot be loaded into it.\n" +
                                        "  Rebuild it as a 64-bit program for this machine."}};
  }
  require_loader(file, name);
  if (file.section(".go.buildinfo") != nullptr || file.section(".note.go.buildid") != nullptr) {
    return {{ProblemKind::kGo, name +
                                   " is a Go program, whose runtime schedules and blocks without the C library. So it "
                                   "can have no experiments, progress points or samples of allocations.\n" +
                                   "  `causal record` shows where its threads run and wait."}};
  }
  // The loader itself has no loader either, but it has a soname, and it does preload.
  if (file.segment(PT_INTERP) == nullptr && file.dynamic().soname.empty()) {
    return {{ProblemKind::kStatic, name +
                                       " is statically linked, so the profiler's library cannot be loaded into it.\n" +
                                       "  Link it without -static."}};
  }
  return std::nullopt;
}

bool imports_way_to_more_code(const ElfFile& file) {
  return std::ranges::any_of(file.symbols(".dynsym"), [](const ElfFile::Symbol& symbol) {
    const std::string& name = symbol.name;
    return !symbol.is_defined && (name.starts_with("exec") || name.starts_with("posix_spawn") || name == "fexecve" ||
                                  name == "dlopen" || name == "dlmopen" || name == "system" || name == "popen");
  });
}

bool mentions_progress_points(const ElfFile& file) {
  const std::string text = file.read_section(".rodata") + file.read_section(".dynstr");
  return text.find("_coz_get_counter") != std::string::npos || text.find("_causal_point") != std::string::npos;
}

/// Its own code is of no interest.
bool only_starts_programs(const std::filesystem::path& executable) {
  constexpr std::string_view kLaunchers[] = {"sh",    "bash",    "dash",    "zsh",     "env",  "nice",
                                             "nohup", "taskset", "numactl", "timeout", "xargs"};
  return std::ranges::count(kLaunchers, executable.filename().native()) > 0 ||
         is_dynamic_loader(std::filesystem::weakly_canonical(executable).native());
}

void inspect_code(ProgramCheck& check) {
  check.starts_programs = check.is_script || only_starts_programs(check.executable);
  bool has_lines = check.starts_programs;
  std::vector<std::string> paths = check.libraries;
  paths.insert(paths.begin(), check.executable);
  for (const std::string& path : paths) {
    Module module(path, ElfFile::open(path), &path == &paths.front(), {});
    if (module.file() == nullptr) continue;
    if (&path == &paths.front()) check.interpreter = module.interpreter();
    // glibc and the compiler's libraries can load code too, but only their own.
    const bool is_toolchain = is_system_library(module.name());
    check.may_load_more_code |= is_toolchain ? &path == &paths.front() : imports_way_to_more_code(*module.file());
    if (module.is_system() || module.interpreter() != Interpreter::kNone) continue;
    check.has_progress_points = check.has_progress_points || mentions_progress_points(*module.file());
    has_lines = has_lines || module.has_own_lines();
  }
  if (check.interpreter != Interpreter::kNone) {
    check.may_load_more_code = true;
  } else if (!has_lines) {
    check.problems.push_back({ProblemKind::kNoDebugInformation,
                              check.executable + " has no debug information, so only its functions can be named, " +
                                  "not its lines.\n  Build it with -g (for Cargo, debug = true), or install its " +
                                  "debug package."});
  }
}

}  // namespace

SearchPaths SearchPaths::of_this_process() {
  const char* programs = std::getenv("PATH");
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  return {programs != nullptr ? programs : "/bin:/usr/bin", libraries != nullptr ? libraries : "", ""};
}

SearchPaths SearchPaths::of(const std::optional<std::map<std::string, std::string>>& environment,
                            const std::string& folder) {
  SearchPaths paths = of_this_process();
  paths.folder = folder;
  if (!environment) return paths;
  if (environment->contains("PATH")) paths.programs = environment->at("PATH");
  paths.libraries = environment->contains("LD_LIBRARY_PATH") ? environment->at("LD_LIBRARY_PATH") : "";
  return paths;
}

ProgramCheck check_program(const std::string& program, const SearchPaths& paths) {
  constexpr int kMostInterpreters = 4;  // The kernel's limit.
  ProgramCheck check;
  check.executable = check.path = locate_program(program, paths);
  for (int depth = 0; depth < kMostInterpreters; ++depth) {
    const fs::path interpreter = interpreter_of(check.executable, paths);
    if (interpreter.empty()) break;
    check.executable = interpreter;
    check.is_script = true;
  }
  if (const std::string privilege = gained_privilege(check.executable); !privilege.empty()) {
    check.problems.push_back({ProblemKind::kPrivileged, check.executable + " " + privilege +
                                                            ", so the loader will not preload the profiler's " +
                                                            "library.\n  Profile a plain copy of it, made with cp."});
  }
  const std::unique_ptr<ElfFile> file = ElfFile::open(check.executable);
  if (file == nullptr) {
    // It may be unreadable, or a script with no #! line, or a format that the kernel has a helper for.
    check.may_load_more_code = true;
    return check;
  }
  if (auto problem = loading_problem(*file, check.executable)) {
    check.problems.push_back(std::move(*problem));
    check.may_load_more_code = true;
    return check;
  }
  std::vector<fs::path> library_path = split_search_path(paths.libraries);
  for (fs::path& folder : library_path) folder = paths.folder / folder;
  NeededLibraries needed = find_needed_libraries(check.executable, library_path);
  check.libraries = std::move(needed.found);
  check.missing_libraries = std::move(needed.missing);
  inspect_code(check);
  return check;
}

}  // namespace causal::symbols
