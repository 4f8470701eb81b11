#include "libcausal/program/python_probes.h"

#include <algorithm>
#include <cstring>

#include "libcausal/base/error.h"
#include "libcausal/languages/python/names/function_name.h"
#include "libcausal/process/new_names.h"
#include "libcausal/program/code_search.h"

namespace causal::program {
namespace {

using languages::python::FunctionName;

/// A program has made its imports once it has loaded no code for this long.
constexpr std::chrono::seconds kPauseAfterImports(3);
/// Some never stop making code.
constexpr std::chrono::minutes kLongestImports(1);

template <class Table>
auto entries_of(const Table& table) {
  return process::NewNames<Table>(table).take();
}

std::optional<std::uint32_t> counter_of(const protocol::FunctionSearch::Matches& matches) {
  const std::uint32_t counter = matches.counter.load() - 1;
  return counter < protocol::PointBoard::kMaxPoints ? std::optional(counter) : std::nullopt;
}

/// As `--progress` takes them.
std::vector<std::string> functions_in(const protocol::FunctionList& list) {
  std::vector<std::string> functions;
  for (const auto& entry : entries_of(list)) {
    const FunctionName name = FunctionName::parse(entry.name);
    const std::string path = display_path(std::filesystem::path(name.place).lexically_normal());
    functions.push_back(std::string(name.function) + " (" + path + ")");
  }
  std::ranges::sort(functions);
  functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
  return functions;
}

std::string listing_of(const std::vector<std::string>& functions) {
  std::string text;
  for (const std::string& function : functions) text += (text.empty() ? "" : ", ") + function;
  return functions.size() < protocol::FunctionList::kCapacity ? text : text + ", and perhaps more";
}

/// A clause, or nothing if all interpreters were searched.
std::string unsearched_interpreter(const protocol::SearchBoard& board) {
  for (const auto& [index, name, tag] : entries_of(board.interpreters)) {
    if (tag == protocol::kUnknownVersion) return "an interpreter is not CPython 3.11 to 3.14";
    if (tag == protocol::kUnknownBuild) return "an interpreter is a free-threaded build, or another unusual one";
    if (tag == protocol::kNoToolId) return "other tools have taken the free ids of sys.monitoring";
  }
  return {};
}

/// The first origin that has the name, called or not.
std::optional<protocol::Origin> first_origin(const protocol::FunctionSearch& search) {
  for (const protocol::Origin origin : {protocol::kOwnCode, protocol::kInstalledPackage, protocol::kStandardLibrary}) {
    if (counter_of(search.matches[origin])) return origin;
  }
  return std::nullopt;
}

}  // namespace

PythonProbes::PythonProbes(protocol::Shared& shared, PointMeter& points) : shared_(shared), points_(points) {
  shared.searches.count.store(0);
  ++shared.searches.edition;
}

void PythonProbes::add(const std::string& name, std::uint32_t point) {
  if (!FunctionName::parse(name).is_plausible()) return;
  protocol::FunctionSearch& search = shared_.searches.searches[searches_.size()];
  std::memset(static_cast<void*>(&search), 0, sizeof search);
  search.point = point;
  searches_.push_back({.name = name, .point = point, .shared = &search});
}

void PythonProbes::publish() {
  if (searches_.empty()) return;
  for (const auto& counters : shared_.points.counters) earlier_visits_.push_back(counters.visits.count.load());
  protocol::SearchBoard& board = shared_.searches;
  std::memset(static_cast<void*>(&board.interpreters), 0, sizeof board.interpreters);
  board.count.store(searches_.size());
  ++board.edition;
}

std::uint64_t PythonProbes::visits_of(std::uint32_t counter) const {
  return shared_.points.counters[counter].visits.count.load() - earlier_visits_[counter];
}

void PythonProbes::improve_choice(Search& search) {
  for (std::uint8_t origin = 0; origin < search.chosen; ++origin) {
    const std::optional<std::uint32_t> counter = counter_of(search.shared->matches[origin]);
    if (!counter || (origin != protocol::kOwnCode && visits_of(*counter) == 0)) continue;
    search.chosen = static_cast<protocol::Origin>(origin);
    search.has_changed_late = !points_.redirect(search.point, *counter, earlier_visits_[*counter]);
  }
}

bool PythonProbes::is_importing(Nanoseconds elapsed) {
  const std::uint32_t searched = shared_.searches.code_searched.load();
  if (std::exchange(code_searched_, searched) != searched) imports_end_ = elapsed + kPauseAfterImports;
  return elapsed < imports_end_ && elapsed < kLongestImports;
}

void PythonProbes::choose(std::optional<Nanoseconds> elapsed) {
  const bool may_be_importing = elapsed && is_importing(*elapsed);
  for (Search& search : searches_) {
    improve_choice(search);
    const bool may_change = search.chosen != protocol::kOwnCode && !FunctionName::parse(search.name).is_qualified();
    points_.withhold(search.point, may_be_importing && may_change);
  }
}

const PythonProbes::Search* PythonProbes::find(std::uint32_t point) const {
  const auto found = std::ranges::find(searches_, point, &Search::point);
  return found == searches_.end() ? nullptr : &*found;
}

bool PythonProbes::has(std::uint32_t point) const {
  const Search* const search = find(point);
  return search != nullptr && search->chosen != protocol::kOrigins;
}

std::string PythonProbes::explain_absence(const Search& search) const {
  const std::string subject = "--progress " + search.name;
  if (const auto origin = first_origin(*search.shared)) {
    return subject + " names no Python function of your own, and these were never called: " +
           listing_of(functions_in(search.shared->matches[*origin].functions)) + ".\n  Check the name.";
  }
  const std::vector<std::string> similar = functions_in(search.shared->near_misses);
  return subject + " names no Python function that the program has loaded, and no compiled one.\n  " +
         (similar.empty() ? "Give the name that follows `def`: handle, Server.handle or app.py:handle. An alias or a "
                            "built-in function has none."
                          : "Similar names: " + listing_of(similar) + ".");
}

std::vector<std::string> PythonProbes::remarks(std::uint32_t point, const Compiled& compiled) const {
  const Search* const search = find(point);
  if (search == nullptr || shared_.searches.interpreters.added.load() == 0) return {};
  const std::string subject = "--progress " + search->name;
  const bool is_bare = !FunctionName::parse(search->name).is_qualified();
  const std::string compiled_name = compiled.module + ":" + search->name;
  std::vector<std::string> remarks;
  const std::string obstacle = unsearched_interpreter(shared_.searches);
  if (!obstacle.empty() && (is_bare || compiled.module.empty())) {
    remarks.push_back(subject + " was not sought in all Python code, since " + obstacle +
                      ".\n  Call causalprof.progress() where a unit of work ends.");
  }
  if (!has(point)) {
    if (compiled.module.empty() && remarks.empty()) remarks.push_back(explain_absence(*search));
    if (!compiled.module.empty() && is_bare && !compiled.is_own) {
      remarks.push_back(subject + " counts the C function in " + compiled.module +
                        ", since no Python function of that name was called.\n  If you mean that one, write " +
                        compiled_name + ".");
    }
    return remarks;
  }
  const std::vector<std::string> functions = functions_in(search->shared->matches[search->chosen].functions);
  const std::string counts = subject + " counts " + listing_of(functions);
  if (functions.size() > 1) {
    remarks.push_back(counts + ", all together.\n  For one alone, write --progress '" + functions.front() + "'.");
  } else if (is_bare && search->chosen != protocol::kOwnCode) {
    remarks.push_back(counts + ", since none of your own files has that name.\n  If you mean that one, name it so.");
  }
  if (is_bare && compiled.is_own) {
    remarks.push_back(subject + " counts Python code, and not the function in " + compiled.module +
                      ".\n  For that one, write " + compiled_name + ".");
  }
  if (search->has_changed_late) {
    remarks.push_back(subject + " at first counted a namesake of " + listing_of(functions) +
                      ", which came late.\n  Give the file too, as in app.py:handle.");
  }
  return remarks;
}

bool is_python_function(const Frame& frame) {
  // A module, a lambda or a comprehension has a name in angle brackets.
  const FunctionName name = FunctionName::parse(frame.function);
  return frame.file.ends_with(".py") && name.is_whole && name.is_plausible() && !name.function.ends_with('>');
}

void refuse_python_line(const std::string& name) {
  const std::optional<SourceLine> line = parse_source_line(name);
  if (!line || !line->file.ends_with(".py")) return;
  throw Error("--progress " + name + " is a line of Python, where only functions can be counted.\n  Name one, as in " +
              line->file + ":handle, or call causalprof.progress() on that line.");
}

}  // namespace causal::program
