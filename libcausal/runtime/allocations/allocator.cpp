// libcausal-alloc.so: counts the bytes that any allocator hands out.
#include "libcausal/runtime/allocations/counted.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

[[gnu::constructor]] void resolve_allocator() { resolve_wrapped_functions(); }

}  // namespace

WRAPPER(void*, malloc, (Size size)) { return counted(real_malloc(size), size); }
WRAPPER(void*, calloc, (Size count, Size size)) { return counted(real_calloc(count, size), count * size); }
WRAPPER(void*, realloc, (void* block, Size size)) { return counted(real_realloc(block, size), size); }
WRAPPER(void*, aligned_alloc, (Size alignment, Size size)) {
  return counted(real_aligned_alloc(alignment, size), size);
}
WRAPPER(void*, memalign, (Size alignment, Size size)) { return counted(real_memalign(alignment, size), size); }
WRAPPER(void*, valloc, (Size size)) { return counted(real_valloc(size), size); }

WRAPPER(int, posix_memalign, (void** block, Size alignment, Size size)) {
  const int error = real_posix_memalign(block, alignment, size);
  if (error == 0) counted(block, size);
  return error;
}

}  // namespace causal::runtime
