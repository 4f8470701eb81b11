// Two writers fill a batch that a third thread flushes, each waiting for a condition of one absl::Mutex.
// flags: -labsl_synchronization
// packages: libabsl-dev
#include <absl/synchronization/mutex.h>

#include "benchmarks/programs/shapes.h"

namespace {

constexpr int kBatchSize = 4;
absl::Mutex mutex;
int records = 0;

bool has_room(int* count) { return *count < kBatchSize; }
bool is_full(int* count) { return *count == kBatchSize; }

void write_record() {
  SPIN(encode, 20);
  const absl::MutexLock lock(&mutex);
  mutex.Await(absl::Condition(has_room, &records));
  ++records;
}

void flush_batch() {
  {
    const absl::MutexLock lock(&mutex);
    mutex.Await(absl::Condition(is_full, &records));
    records = 0;
  }
  // Outside the lock, so that the next batch fills meanwhile.
  SPIN(flush, 400);
  shapes::unit_done();
}

void start() {
  for (int writer = 0; writer < 2; ++writer) shapes::keep_doing(write_record);
  shapes::keep_doing(flush_batch);
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
