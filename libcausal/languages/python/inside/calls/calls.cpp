#include "libcausal/languages/python/inside/calls/calls.h"

#include "libcausal/languages/python/inside/calls/audit_hook.h"
#include "libcausal/languages/python/inside/calls/monitoring.h"
#include "libcausal/languages/python/inside/calls/rewriting.h"
#include "libcausal/languages/python/inside/calls/safe_point.h"
#include "libcausal/languages/python/inside/calls/searches.h"

namespace causal::languages::python::calls {
namespace {

// Editions of the board; 0 for none.
std::atomic<std::uint32_t> wanted_edition{0};
std::atomic<std::uint32_t> served_edition{0};

/// The interpreter is unknown, or has been finalised. If another is started, the objects that we have kept are not its
/// own.
std::atomic<bool> has_ended{false};

std::uint32_t edition_for(bool is_there) {
  return is_there && board().count.load(protocol::kRelaxed) > 0 ? board().edition.load() : 0;
}

void report(protocol::InterpreterTag fate) { board().interpreters.intern("", fate); }

bool has_monitoring() { return api.minor_version >= 12; }

bool is_in_main_interpreter() {
  return !has_ended.load() && api.Py_IsInitialized() != 0 &&
         api.PyInterpreterState_Get() == api.PyInterpreterState_Main();
}

void start_counting() {
  static bool hears_of_end = false;
  if (!std::exchange(hears_of_end, true)) api.Py_AtExit([] { has_ended.store(true); });
  if (!has_monitoring()) rewriting::start();
  report(!has_monitoring() || monitoring::start() ? protocol::kSearched : protocol::kNoToolId);
}

/// Needs the GIL. What it calls may raise audit events, or run a finaliser that gives the GIL up, and so come here
/// again.
void serve_searches() {
  static bool is_serving = false;
  const std::uint32_t edition = wanted_edition.load();
  if (edition == served_edition.load() || !is_in_main_interpreter() || std::exchange(is_serving, true)) return;
  const KeptException kept;
  begin_searches(edition);
  if (edition != 0) {
    start_counting();
  } else {
    has_monitoring() ? monitoring::stop() : rewriting::stop();
  }
  served_edition.store(edition);
  is_serving = false;
}

/// In 3.11, whether the hook has seen the last code that does not pass through `exec`: that of the script or of `-c`.
/// A program that embeds Python, or reads it from its input, keeps the hook.
bool has_seen_main(std::string_view event, Object* arguments) {
  static bool is_main_next = false;
  is_main_next |= event == "cpython.run_file" || event == "cpython.run_command";
  if (event != "exec") return event == "cpython.run_module";
  rewriting::prepare(api.PyTuple_GetItem(arguments, 0));
  return is_main_next && api.PyEval_GetGlobals() == nullptr;
}

int on_audit_event(const char* event, Object* arguments, void* /*unused*/) {
  // The interpreter would free the hook's entry, and under `-X dev` with another allocator than it came from.
  if (std::string_view(event) == "cpython._PySys_ClearAuditHooks") remove_audit_hook();
  if (!is_in_main_interpreter()) return 0;
  serve_searches();
  if (has_monitoring() || has_seen_main(event, arguments)) remove_audit_hook();
  return 0;
}

}  // namespace

void adopt(const Build& build, const Symbols& symbols) {
  // What we hold belongs to the first one.
  static bool has_adopted = false;
  if (std::exchange(has_adopted, true)) return has_ended.store(true);
  if (build.support == Support::kFull && load_api(build.layout.minor, symbols)) return;
  has_ended.store(true);
  const bool is_version_known = build.support != Support::kTooOld && build.support != Support::kTooNew;
  report(is_version_known ? protocol::kUnknownBuild : protocol::kUnknownVersion);
}

void follow_searches(bool is_there, runtime::Occasion occasion) {
  const std::uint32_t edition = edition_for(is_there);
  if (edition == served_edition.load(protocol::kRelaxed) || has_ended.load()) return;
  wanted_edition.store(edition);
  if (occasion != runtime::Occasion::kLoad || api.Py_IsInitialized() != 0)
    return request_safe_point(serve_searches, occasion);
  ++board().code_searched;  // The imports begin.
  add_audit_hook(on_audit_event);
}

}  // namespace causal::languages::python::calls
