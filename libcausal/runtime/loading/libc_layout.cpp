#include "libcausal/runtime/loading/libc_layout.h"

#include <dlfcn.h>
#include <pthread.h>

#include <iterator>

#include "libcausal/runtime/system.h"

namespace causal::runtime {

constinit LibcLayout libc_layout{};

namespace {

/// Asking for a version passes over sanitizers, which may not have started yet.
template <class... Arguments>
bool call_libc(const char* name, const char* version, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlvsym(RTLD_NEXT, name, version));
  return function != nullptr && function(arguments...) == 0;
}

constexpr char kThreadVersion[] = "GLIBC_2.34";

std::optional<std::size_t> find_condition_word() {
  constexpr unsigned kMonotonicFlag = 2;
  const char* const version = processor::kHasAncientVersions ? "GLIBC_2.3.2" : processor::kBaseVersion;
  pthread_condattr_t attributes{};
  alignas(pthread_cond_t) unsigned words[sizeof(pthread_cond_t) / sizeof(unsigned)] = {};
  if (!call_libc("pthread_condattr_setclock", kThreadVersion, &attributes, CLOCK_MONOTONIC) ||
      !call_libc("pthread_cond_init", version, +words, &attributes))
    return std::nullopt;
  const unsigned* const found = std::ranges::find(words, kMonotonicFlag);
  const bool is_alone = static_cast<std::size_t>(std::ranges::count(words, 0U)) + 1 == std::size(words);
  return found != std::end(words) && is_alone ? std::optional<std::size_t>(found - words) : std::nullopt;
}

bool has_known_mutex() {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  const auto& fields = mutex.__data;
  return call_libc("pthread_mutex_trylock", kThreadVersion, &mutex) && fields.__lock == 1 && fields.__nusers == 1 &&
         fields.__owner == kernel(SYS_gettid);
}

}  // namespace

void probe_libc_layout() { libc_layout = {find_condition_word(), has_known_mutex()}; }

}  // namespace causal::runtime
