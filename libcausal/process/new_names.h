#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace causal::process {

/// Finds the entries of a `protocol::NameTable` that have appeared since it last looked.
template <class Table>
class NewNames {
 public:
  struct Entry {
    std::uint32_t index;
    std::string name;
    std::uint8_t tag;
  };

  explicit NewNames(const Table& table) : table_(table), seen_(Table::kCapacity) {}

  std::vector<Entry> take() {
    std::vector<Entry> entries;
    const std::uint32_t added = table_.added.load(std::memory_order_acquire);
    if (added == added_) return entries;
    added_ = added;
    for (std::uint32_t i = 0; i < Table::kCapacity; ++i) {
      if (seen_[i] || table_.ready[i].load(std::memory_order_acquire) == 0) continue;
      seen_[i] = true;
      entries.push_back({i, {table_.names[i], strnlen(table_.names[i], Table::kNameSize)}, table_.tags[i]});
    }
    return entries;
  }

 private:
  const Table& table_;
  std::vector<bool> seen_;
  std::uint32_t added_ = 0;
};

}  // namespace causal::process
