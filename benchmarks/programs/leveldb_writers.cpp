// leveldb_writers FOLDER SECONDS: four threads make synchronous writes to one database.
#include <leveldb/db.h>

#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <vector>

[[gnu::noinline]] void write_records(leveldb::DB& database, int writer, std::chrono::duration<double> length) {
  pthread_setname_np(pthread_self(), "writer");
  leveldb::WriteOptions options;
  options.sync = true;
  const auto end = std::chrono::steady_clock::now() + length;
  for (long key = writer; std::chrono::steady_clock::now() < end; key += 4) {
    if (!database.Put(options, std::to_string(key), std::string(100, 'x')).ok()) std::abort();
  }
}

int main(int argc, char** argv) {
  leveldb::Options options;
  options.create_if_missing = true;
  leveldb::DB* opened = nullptr;
  if (argc != 3 || !leveldb::DB::Open(options, argv[1], &opened).ok()) return 1;
  const std::unique_ptr<leveldb::DB> database(opened);
  std::vector<std::jthread> writers(4);
  for (int writer = 0; writer < 4; ++writer) {
    writers[writer] =
        std::jthread(write_records, std::ref(*database), writer, std::chrono::duration<double>(std::stod(argv[2])));
  }
}
