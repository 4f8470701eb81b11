#include "libcausal/languages/python_calls/python_calls.h"

#include "libcausal/languages/python_calls/audit_hook.h"
#include "libcausal/languages/python_calls/monitoring.h"
#include "libcausal/languages/python_calls/rewriting.h"
#include "libcausal/languages/python_calls/safe_point.h"
#include "libcausal/languages/python_calls/searches.h"

namespace causal::languages::python_calls {
namespace {

Interpreter own_interpreter;

// Editions of the board; 0 for none.
std::atomic<std::uint32_t> wanted_edition{0};
std::atomic<std::uint32_t> served_edition{0};

/// The interpreter has been finalised. If another is started, the objects that we have kept are not its own.
std::atomic<bool> has_ended{false};

std::uint32_t edition_for(bool is_there) {
  return is_there && host.board->count.load(protocol::kRelaxed) > 0 ? host.board->edition.load() : 0;
}

void report(protocol::InterpreterTag fate) { host.board->interpreters.intern(own_interpreter.version, fate); }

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

void start(const Host& new_host, bool is_there) {
  host = new_host;
  own_interpreter = load_api();
  const std::uint32_t edition = edition_for(is_there);
  if (own_interpreter.version[0] == '\0' || edition == 0) return;
  wanted_edition.store(edition);
  api.minor_version == 0 ? report(own_interpreter.fate) : add_audit_hook(on_audit_event);
}

void follow(bool is_there, Moment moment) {
  if (own_interpreter.version[0] == '\0') return;
  const std::uint32_t edition = edition_for(is_there);
  if (edition == served_edition.load(protocol::kRelaxed) || has_ended.load()) return;
  wanted_edition.store(edition);
  if (api.minor_version != 0) return request_safe_point(serve_searches, moment);
  if (edition != 0) report(own_interpreter.fate);
  served_edition.store(edition);
}

}  // namespace causal::languages::python_calls
