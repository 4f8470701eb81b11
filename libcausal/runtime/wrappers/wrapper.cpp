#include "libcausal/runtime/wrappers/wrapper.h"

#include <dlfcn.h>

#include "libcausal/runtime/system.h"

extern "C" [[gnu::visibility("hidden")]] causal::runtime::WrappedFunction __start_causal_wrapped[];
extern "C" [[gnu::visibility("hidden")]] causal::runtime::WrappedFunction __stop_causal_wrapped[];

namespace causal::runtime {

void* WrappedFunction::resolve() {
  void* found = dlsym(RTLD_NEXT, name);
  // glibc 2.35 answers with the oldest version. Asking for a version outright would pass over a sanitizer's wrapper.
  if (processor::kHasAncientVersions && version != nullptr &&
      found == dlvsym(RTLD_NEXT, name, processor::kBaseVersion)) {
    found = dlvsym(RTLD_NEXT, name, version);
  }
  address.store(found, std::memory_order_relaxed);
  return found;
}

void resolve_wrapped_functions() {
  for (WrappedFunction* function = __start_causal_wrapped; function != __stop_causal_wrapped; ++function) {
    function->resolve();
  }
}

}  // namespace causal::runtime
