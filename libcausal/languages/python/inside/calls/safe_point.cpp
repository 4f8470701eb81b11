#include "libcausal/languages/python/inside/calls/safe_point.h"

#include <atomic>
#include <cstddef>

#include "libcausal/languages/python/inside/calls/api.h"
#include "libcausal/languages/python/objects/layout.h"

namespace causal::languages::python::calls {
namespace {

std::atomic<void (*)()> requested_callback{nullptr};

template <class Field>
Field& field_at(void* structure, std::size_t offset) {
  return *reinterpret_cast<Field*>(static_cast<std::byte*>(structure) + offset);
}

// In 3.11 the thread gets a profile function, which removes itself at the next call or return. The offsets in
// `PyThreadState` are from cpython/pystate.h.

constexpr std::size_t kTracingField = 44;
constexpr std::size_t kCFrameField = 56;
constexpr std::size_t kProfileFunctionField = 64;
constexpr std::size_t kStackChunkField = 296;
constexpr std::size_t kStackTopField = 304;

struct CFrame {
  std::uint8_t use_tracing;
  std::uintptr_t current_frame;
};

using ProfileFunction = int (*)(Object*, Object*, int, Object*);

int on_profile_event(Object* /*self*/, Object* /*frame*/, int /*event*/, Object* /*argument*/) {
  if (ThreadState* const thread = api.PyGILState_GetThisThreadState())
    field_at<ProfileFunction>(thread, kProfileFunctionField) = nullptr;
  requested_callback.load()();
  return 0;
}

/// While greenlet switches stacks, the thread's `CFrame` has been written over.
bool is_intact(ThreadState* thread, const CFrame* frame) {
  return frame->current_frame >= field_at<std::uintptr_t>(thread, kStackChunkField) &&
         frame->current_frame < field_at<std::uintptr_t>(thread, kStackTopField);
}

void request_profile_event(ThreadState* thread, runtime::Occasion occasion) {
  auto& function = field_at<ProfileFunction>(thread, kProfileFunctionField);
  auto* const frame = field_at<CFrame*>(thread, kCFrameField);
  const bool is_taken =
      (function != nullptr && function != on_profile_event) || field_at<int>(thread, kTracingField) != 0;
  if (is_taken || (occasion == runtime::Occasion::kTick && !is_intact(thread, frame))) return;
  function = on_profile_event;
  frame->use_tracing = 255;
}

// From 3.12 there are pending calls that any thread may answer.

std::atomic<bool> is_call_pending{false};

int on_pending_call(void* /*unused*/) {
  requested_callback.load()();
  is_call_pending.store(false);
  return 0;
}

bool holds_gil(ThreadState* thread) {
  constexpr unsigned kActive = 1 << 4;
  return (field_at<unsigned>(thread, api.minor_version == 12 ? 24 : 32) & kActive) != 0;
}

void request_pending_call(ThreadState* thread, void* interpreter, runtime::Occasion occasion) {
  // Adding one takes the mutex inside the GIL, which a thread has only while it takes the GIL or gives it up.
  if ((occasion == runtime::Occasion::kTick && !holds_gil(thread)) || is_call_pending.exchange(true)) return;
  if (api._PyEval_AddPendingCall(interpreter, on_pending_call, nullptr, 0) != 0) is_call_pending.store(false);
}

}  // namespace

void request_safe_point(void (*callback)(), runtime::Occasion occasion) {
  ThreadState* const thread = api.Py_IsInitialized() == 0 ? nullptr : api.PyGILState_GetThisThreadState();
  if (thread == nullptr) return;
  void* const interpreter = field_at<void*>(thread, offset::kThreadInterpreter);
  if (interpreter != api.PyInterpreterState_Main()) return;
  requested_callback.store(callback);
  api.minor_version == 11 ? request_profile_event(thread, occasion)
                          : request_pending_call(thread, interpreter, occasion);
}

}  // namespace causal::languages::python::calls
