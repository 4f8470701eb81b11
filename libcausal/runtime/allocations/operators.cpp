// C++'s `new` and `delete`. An allocator's own `new` must be counted here; the C++ library's is counted in `malloc`.
#include <cstdlib>

#include "libcausal/runtime/allocations/counted.h"
#include "libcausal/runtime/loading/late_function.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

bool share_a_module(void* one, void* other) {
  dl_find_object first;
  dl_find_object second;
  return _dl_find_object(one, &first) == 0 && _dl_find_object(other, &second) == 0 &&
         first.dlfo_link_map == second.dlfo_link_map;
}

/// One form of either. The linker gathers these into an array.
class alignas(32) Operator {
 public:
  explicit constexpr Operator(const char* name) : name_(name) {}

  template <class... Rest>
  [[gnu::always_inline]] void* allocate(Size size, Size alignment, Rest... rest) {
    const Owner whose = owner();
    if (whose == Owner::kUs) {
      if (void* const block = alignment == 0 ? malloc(size) : aligned_alloc(alignment, size)) return block;
    }
    void* const block = hidden<void*(Size, Rest...)>()(size, rest...);
    return whose == Owner::kAllocator ? counted(block, size) : block;
  }

  template <class... Rest>
  [[gnu::always_inline]] void release(void* block, Rest... rest) {
    owner() == Owner::kUs ? free(block) : hidden<void(void*, Rest...)>()(block, rest...);
  }

  [[gnu::noinline]] void look_up() {
    void* const next = dlsym(RTLD_NEXT, name_);
    if (next == nullptr) dlerror();
    next_.store(next, std::memory_order_relaxed);
    const bool is_allocators = share_a_module(next, dlsym(RTLD_NEXT, "malloc"));
    const bool is_ours = next == nullptr && share_a_module(this, dlsym(RTLD_DEFAULT, "_Znwm"));
    owner_.store(is_ours ? Owner::kUs : is_allocators ? Owner::kAllocator : Owner::kLibrary, std::memory_order_release);
  }

 private:
  /// In a C program, we stand in for the C++ library, and hide a plugin's own operators as that would: `delete` too, or
  /// it would be given blocks that are not its own.
  enum class Owner { kUnknown, kAllocator, kLibrary, kUs };

  [[gnu::always_inline]] Owner owner() {
    if (owner_.load(std::memory_order_acquire) == Owner::kUnknown) look_up();
    return owner_.load(std::memory_order_relaxed);
  }

  /// A library that was opened privately may be closed again, so its functions are not remembered.
  template <class Signature>
  [[gnu::always_inline]] Signature* hidden() {
    void* const next = next_.load(std::memory_order_relaxed);
    return reinterpret_cast<Signature*>(next != nullptr ? next : find_late(name_, __builtin_return_address(0)));
  }

  const char* name_;
  std::atomic<Owner> owner_{Owner::kUnknown};
  std::atomic<void*> next_{nullptr};
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own.
#define OPERATOR(Result, name, parameters, call)                                               \
  [[gnu::used, gnu::section("causal_operators")]] static constinit Operator form##name(#name); \
  EXPORTED Result name parameters { return form##name.call; }
// NOLINTEND(bugprone-macro-parentheses)

#define NEW_OPERATORS(stem)                                                                                 \
  OPERATOR(void*, stem, (Size size), allocate(size, 0))                                                     \
  OPERATOR(void*, stem##RKSt9nothrow_t, (Size size, const void* tag), allocate(size, 0, tag))               \
  OPERATOR(void*, stem##St11align_val_t, (Size size, Size alignment), allocate(size, alignment, alignment)) \
  OPERATOR(void*, stem##St11align_val_tRKSt9nothrow_t, (Size size, Size alignment, const void* tag),        \
           allocate(size, alignment, alignment, tag))

// No form takes more than two words after the block.
#define DELETE_OPERATOR(name) OPERATOR(void, name, (void* block, Size a, Size b), release(block, a, b))
#define DELETE_OPERATORS(stem)            \
  DELETE_OPERATOR(stem)                   \
  DELETE_OPERATOR(stem##m)                \
  DELETE_OPERATOR(stem##RKSt9nothrow_t)   \
  DELETE_OPERATOR(stem##St11align_val_t)  \
  DELETE_OPERATOR(stem##mSt11align_val_t) \
  DELETE_OPERATOR(stem##St11align_val_tRKSt9nothrow_t)

NEW_OPERATORS(_Znwm)
NEW_OPERATORS(_Znam)
DELETE_OPERATORS(_ZdlPv)
DELETE_OPERATORS(_ZdaPv)

extern "C" [[gnu::visibility("hidden")]] std::byte __start_causal_operators[];
extern "C" [[gnu::visibility("hidden")]] std::byte __stop_causal_operators[];

/// At once: a thread that some library's constructor waits for cannot get the loader's lock.
[[gnu::constructor]] static void resolve_operators() {
  for (std::byte* form = __start_causal_operators; form != __stop_causal_operators; form += sizeof(Operator)) {
    reinterpret_cast<Operator*>(form)->look_up();
  }
}

}  // namespace causal::runtime
