// CPython, as the runtime sees it from within the process. Nothing here takes the GIL, or changes an object.
#include <dlfcn.h>

#include <array>

#include "libcausal/languages/python/inside/calls/calls.h"
#include "libcausal/languages/python/inside/own_memory.h"
#include "libcausal/languages/python/objects/code.h"
#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/loading/linkage.h"
#include "libcausal/runtime/shared_cache.h"

namespace causal::languages::python {
namespace {

using protocol::Nanos;

/// The functions of asyncio through which its timers are set and awaited.
enum class Role : std::uint8_t { kNone, kLoopTime, kCallLater, kSleep, kRunOnce };

struct Function {
  std::uint64_t fingerprint = 0;
  std::uint32_t number = 0;
  Role role = Role::kNone;
};

Build build;
AddressRange module_range;
std::atomic<std::uint64_t> main_gil;
/// It only reads a thread-specific value, and `faulthandler` calls it in a signal handler too.
std::uint64_t (*own_thread)();
/// It only reads a flag.
int (*is_initialized)();
runtime::SharedCache<Function, 4096> functions;

bool adopt(const link_map& module) {
  const std::uintptr_t get_thread = runtime::Linkage(module).definition_of("PyGILState_GetThisThreadState");
  dl_find_object object;
  if (get_thread == 0 || _dl_find_object(reinterpret_cast<void*>(get_thread), &object) != 0) return false;
  module_range = {reinterpret_cast<std::uintptr_t>(object.dlfo_map_start),
                  reinterpret_cast<std::uintptr_t>(object.dlfo_map_end)};
  own_thread = reinterpret_cast<decltype(own_thread)>(get_thread);
  main_gil = 0;
  CheckedMemory memory;
  const Symbols symbols(module);
  build = identify(memory, Exports::found_by(symbols));
  is_initialized = reinterpret_cast<decltype(is_initialized)>(symbols(Exports::kTelltale));
  calls::adopt(build, symbols);
  return build.support == Support::kFull && is_initialized != nullptr;
}

Role role_of(const Description& description) {
  const std::string_view name = description.name();
  if (description.file().ends_with("/asyncio/tasks.py")) return name == "sleep" ? Role::kSleep : Role::kNone;
  return !description.file().ends_with("/asyncio/base_events.py") ? Role::kNone
         : name == "BaseEventLoop.time"                           ? Role::kLoopTime
         : name == "BaseEventLoop.call_later"                     ? Role::kCallLater
         : name == "BaseEventLoop._run_once"                      ? Role::kRunOnce
                                                                  : Role::kNone;
}

[[gnu::noinline]] Function describe(Memory auto& memory, const Code& code) {
  const Description description(memory, build.layout, code);
  const std::uint32_t number = runtime::process.shared->modules.scripts.intern(
      description.key(memory), description.size(), [&](std::span<char> bytes) { description.write(memory, bytes); });
  return {code.fingerprint(), number, role_of(description)};
}

std::optional<Function> function_of(Memory auto& memory, std::uint64_t object, std::uint64_t instruction = 0) {
  const std::optional<Code> code = read_code(memory, build, object, instruction);
  if (!code) return std::nullopt;
  Function function;
  if (!functions.find(object, function) || function.fingerprint != code->fingerprint())
    functions.store(object, function = describe(memory, *code));
  return function;
}

/// That of the main interpreter lies in a module's variable, so it needs no checks. 0 until it is known.
std::uint64_t find_main_gil(std::uint64_t thread) {
  if (const std::uint64_t known = main_gil.load(std::memory_order_relaxed)) return known;
  CheckedMemory memory;
  const std::uint64_t gil = gil_of(memory, build, thread);
  dl_find_object owner;
  return _dl_find_object(reinterpret_cast<void*>(gil), &owner) == 0 ? main_gil = gil : 0;
}

bool is_gil(const void* condition, const void* mutex) {
  if (is_part_of_gil(main_gil.load(std::memory_order_relaxed), reinterpret_cast<std::uintptr_t>(condition)))
    return true;
  if (mutex != static_cast<const pthread_cond_t*>(condition) + 1) return false;
  const std::uint64_t thread = own_thread();
  if (thread != 0) find_main_gil(thread);
  CheckedMemory memory;
  return thread != 0 && is_part_of_gil(gil_of(memory, build, thread), reinterpret_cast<std::uintptr_t>(condition));
}

/// The calling thread's state if nobody else can be running Python, and otherwise 0.
std::uint64_t own_thread_with_gil(const void* signalled = nullptr) {
  SoundMemory sound;
  const std::uint64_t thread = own_thread();
  const std::uint64_t gil = thread == 0 ? 0 : find_main_gil(thread);
  // The flag is down already when the condition is signalled, but nobody can raise it until the mutex is free.
  const bool is_taken = value_at<int>(sound, gil + offset::kGilIsLocked) > 0 ||
                        reinterpret_cast<std::uintptr_t>(signalled) == gil + offset::kGilCondition;
  std::atomic_thread_fence(std::memory_order_acquire);
  // As the interpreter ends, a daemon thread takes the GIL once more, with a state that has been freed.
  return is_taken && value_at(sound, gil + offset::kGilHolder) == thread && is_initialized() != 0 ? thread : 0;
}

std::size_t read_own_frames(AddressRange stack, std::span<protocol::ScriptFrame> frames) {
  const std::uint64_t thread = own_thread();
  if (thread == 0) return 0;
  CheckedMemory memory(stack, own_thread_with_gil() != 0);
  std::size_t named = 0;
  for (const protocol::ScriptFrame frame : frames.first(read_frames(memory, build.layout, thread, frames))) {
    if (const std::optional<Function> function = function_of(memory, frame.code, frame.instruction))
      frames[named++] = {address_of(function->number, frame.instruction), 0, frame.anchor};
  }
  return named;
}

/// All of a script's calls come from the same few places in the interpreter. Its own place is noted as it lets go of
/// the GIL, which it does before anything that may block.
std::uint64_t place_at(const void* object) {
  // From the wait in a queue out to the function that uses the queue, and to its caller.
  constexpr int kFrames = 5;
  const std::uint64_t thread = own_thread_with_gil(object);
  if (thread == 0 || !is_part_of_gil(main_gil, reinterpret_cast<std::uintptr_t>(object))) return 0;
  SoundMemory sound;
  std::uint64_t place = 1;
  int left = kFrames;
  walk_frames(sound, build.layout, thread, [&](const LiveFrame& frame) {
    place = protocol::mix(place, frame.instruction);
    return frame.code == 0 || --left > 0;
  });
  return place;
}

/// The innermost frames of functions.
template <std::size_t kCount>
std::array<LiveFrame, kCount> innermost_frames(Memory auto& memory) {
  std::array<LiveFrame, kCount> frames;
  std::size_t count = 0;
  if (const std::uint64_t thread = own_thread()) {
    walk_frames(memory, build.layout, thread, [&](const LiveFrame& frame) {
      if (frame.code != 0) frames[count++] = frame;
      return count < kCount;
    });
  }
  return frames;
}

bool has_role(Memory auto& memory, const LiveFrame& frame, Role role) {
  return frame.code != 0 && function_of(memory, frame.code).value_or(Function{}).role == role;
}

/// 0 unless the variable is a float.
Nanos seconds_in(Memory auto& memory, const LiveFrame& frame, std::string_view variable) {
  constexpr double kMostSeconds = 1e6;
  const std::uint64_t object = local_variable(memory, build.layout, frame.address, frame.code, variable);
  if (object == 0 || value_at(memory, object + offset::kType) != build.exports.float_type) return 0;
  const auto seconds = value_at<double>(memory, object + offset::kFloatValue);
  return seconds > 0 && seconds < kMostSeconds ? protocol::times(protocol::kSecond, seconds) : 0;
}

runtime::LoopTimer timer_being_set(const void* caller) {
  SoundMemory sound;
  // Any other caller may be a signal handler.
  if (!module_range.contains(reinterpret_cast<std::uintptr_t>(caller)) || own_thread_with_gil() == 0) return {};
  const auto [time, call_later, user] = innermost_frames<3>(sound);
  if (!has_role(sound, time, Role::kLoopTime) || !has_role(sound, call_later, Role::kCallLater)) return {};
  return {seconds_in(sound, call_later, "delay"), has_role(sound, user, Role::kSleep)};
}

Nanos time_to_timer() {
  CheckedMemory memory;
  const auto [select, run_once] = innermost_frames<2>(memory);
  return has_role(memory, run_once, Role::kRunOnce) ? seconds_in(memory, run_once, "timeout") : 0;
}

INTERPRETER hooks{adopt, read_own_frames, is_gil, place_at, timer_being_set, time_to_timer, calls::follow_searches};

}  // namespace
}  // namespace causal::languages::python
