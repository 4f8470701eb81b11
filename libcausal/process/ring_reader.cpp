#include "libcausal/process/ring_reader.h"

#include <algorithm>

#include "libcausal/protocol/family.h"
#include "libcausal/protocol/time.h"
#include "libcausal/protocol/wake_board.h"

namespace causal::process {
namespace {

using protocol::RecordKind;

bool is_sound(const protocol::RecordHeader& header) {
  constexpr std::int64_t kLongestTime = protocol::kSecond * 86'400 * 365;
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  if (header.pid <= 0 || header.tid < 0 || header.value < 0 || header.value > kLongestTime) return false;
  if (header.detail > static_cast<std::uint8_t>(protocol::WaitKind::kOther)) return false;
  if (Record::lock_words(header) > (header.kind <= RecordKind::kWaitSample ? header.words : 0)) return false;
  switch (header.kind) {
    case RecordKind::kUserSample:
    case RecordKind::kKernelSample:
    case RecordKind::kWaitSample:
    case RecordKind::kAllocation:
      return header.words <= protocol::kMaxFrames;
    case RecordKind::kThreadStart:
    case RecordKind::kWaitEnd:
      return header.words == 0;
    case RecordKind::kWake:
      return header.words >= sizeof(protocol::WakeNews) / kWord && header.words <= protocol::kMaxFrames;
    case RecordKind::kThreadEnd:
      return header.words == sizeof(protocol::ThreadEnd) / kWord;
    case RecordKind::kRequest:
      return header.words == sizeof(protocol::RequestSpan) / kWord;
    case RecordKind::kFamily:
      return header.words == sizeof(protocol::FamilyNews) / kWord;
    case RecordKind::kCommandLine:
      return header.value <= protocol::kMaxCommandBytes &&
             header.words == (header.detail + header.value + kWord - 1) / kWord;
    case RecordKind::kMapping:
    case RecordKind::kRefusedPatch:
      return header.words == 1;
  }
  return false;
}

}  // namespace

RingReader::RingReader(std::span<protocol::Ring> rings) : rings_(rings) {
  for (protocol::Ring& ring : rings) ring.tail.store(tails_.emplace_back(ring.head.load()));
}

std::span<const Record> RingReader::drain(std::int64_t earliest, std::int64_t latest) {
  words_.clear();
  records_.clear();
  std::vector<std::size_t> ends;
  for (std::size_t i = 0; i < rings_.size(); ++i) {
    protocol::Ring& ring = rings_[i];
    const std::uint64_t head = ring.head.load(std::memory_order_acquire);
    if (head == tails_[i]) continue;
    if (head - tails_[i] > protocol::Ring::kWords) {
      ++damage_;
      tails_[i] = head;
    }
    for (; tails_[i] != head; ++tails_[i]) words_.push_back(ring.words[tails_[i] % protocol::Ring::kWords]);
    ring.tail.store(head, std::memory_order_release);
    ends.push_back(words_.size());
  }
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    parse(std::span(words_).subspan(begin, end - begin), earliest, latest);
    begin = end;
  }
  std::ranges::stable_sort(records_, {}, [](const Record& record) { return record.header.time; });
  return records_;
}

void RingReader::parse(std::span<const std::uint64_t> words, std::int64_t earliest, std::int64_t latest) {
  while (words.size() >= protocol::kHeaderWords) {
    protocol::RecordHeader header{};
    std::memcpy(&header, words.data(), sizeof header);
    const auto rest = words.subspan(protocol::kHeaderWords);
    if (!is_sound(header) || header.words > rest.size() || header.time < earliest || header.time > latest) break;
    records_.push_back(Record::of(header, rest));
    words = rest.subspan(header.words);
  }
  if (!words.empty()) ++damage_;
}

}  // namespace causal::process
