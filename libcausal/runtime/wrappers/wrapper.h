// Defines a function that takes the place of libc's, and finds the one that it hides.
#pragma once

#include <atomic>

#define EXPORTED extern "C" __attribute__((visibility("default")))

/// WRAPPER(int, name, (int a)) { return real_name(a); }
/// The symbol gets its name from a label, so that glibc's own declaration and its attributes do not matter.
#define WRAPPER(Result, name, parameters) VERSIONED_WRAPPER(Result, name, parameters, nullptr)

/// For a function that glibc has in an ancient version too. `version` is the current one on x86-64.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.
#define VERSIONED_WRAPPER(Result, name, parameters, version)                                                \
  [[gnu::used, gnu::section("causal_wrapped")]] static constinit ::causal::runtime::Real<Result parameters> \
      real_##name{{#name, version}};                                                                        \
  EXPORTED Result wrapper_of_##name parameters __asm__(#name);                                              \
  Result wrapper_of_##name parameters
// NOLINTEND(bugprone-macro-parentheses)

/// Another name that libc has for a function which is wrapped in the same file.
#define ALIAS(name, wrapped) __asm__(".globl " #name "; .type " #name ", %function; .set " #name ", " #wrapped);

namespace causal::runtime {

/// The linker gathers these into an array, so their size must be a multiple of any alignment that they may get.
struct alignas(32) WrappedFunction {
  const char* name;
  const char* version;
  std::atomic<void*> address{nullptr};

  void* resolve();
};

template <class Signature>
struct Real : WrappedFunction {
  template <class... Arguments>
  [[gnu::always_inline]] auto operator()(Arguments... arguments) {
    void* const known = address.load(std::memory_order_relaxed);
    return reinterpret_cast<Signature*>(__builtin_expect(known != nullptr, 1) ? known : resolve())(arguments...);
  }
};

/// Looks all of them up at once. Later, `dlsym` could meet a lock that is held, or wipe out the program's `dlerror`.
void resolve_wrapped_functions();

}  // namespace causal::runtime
