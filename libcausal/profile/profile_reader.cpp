#include "libcausal/profile/profile_reader.h"

#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <sstream>

#include "libcausal/base/error.h"
#include "libcausal/base/secrets.h"
#include "libcausal/profile/compression.h"
#include "libcausal/profile/file_schema.h"
#include "libcausal/profile/limits.h"
#include "libcausal/profile/protobuf_field.h"
#include "libcausal/profile/validity.h"

namespace causal::inline profile {
namespace {

using protozero::pbf_reader;

class RecordDecoder {
 public:
  explicit RecordDecoder(Profile& profile) : profile_(profile) {}

  /// Throws `protozero::exception` at a record that is cut off, after taking those before it.
  void decode_block(std::string_view bytes) {
    for (pbf_reader block(bytes.data(), bytes.size()); block.next();) decode_record(block);
  }

  [[nodiscard]] bool complete() const { return complete_; }

 private:
  void decode_record(pbf_reader& in) {
    switch (in.tag()) {
      case schema::kDescription:
        profile_.command.clear();
        profile_.labels.clear();
        return read(in, profile_);
      case schema::kFrame:
        return add_unique(take<Frame>(in), profile_.stacks.frames().size());
      case schema::kStack:
        return add_unique(take_stack(in), profile_.stacks.stacks().size());
      case schema::kModule:
        return read(in, profile_.modules);
      case schema::kProcess:
        return set_process(take<schema::ProcessEntry>(in));
      case schema::kThread:
        return set_thread(take<schema::ThreadEntry>(in));
      case schema::kPoint:
        return read(in, profile_.points);
      case schema::kTarget:
        return read(in, profile_.targets);
      case schema::kWarning:
        return read(in, profile_.warnings);
      case schema::kSample:
        return read(in, profile_.samples);
      case schema::kWake:
        return read(in, profile_.wakes);
      case schema::kCriticalSample:
        return read(in, profile_.critical);
      case schema::kUsage:
        return read(in, profile_.usage);
      case schema::kProgress:
        return read(in, profile_.progress);
      case schema::kRequest:
        return read(in, profile_.requests);
      case schema::kPair:
        return read(in, profile_.pairs);
      case schema::kCheck:
        return read(in, profile_.checks);
      case schema::kPhase:
        return read(in, profile_.phases);
      case schema::kElapsed:
        return read(in, profile_.elapsed);
      case schema::kEnd:
        return read(in, complete_);
      default:
        return in.skip();
    }
  }

  void add_unique(const auto& entry, std::size_t expected_id) {
    if (profile_.stacks.intern(entry) != expected_id) throw Error("it holds a frame or stack twice.");
  }

  void set_process(schema::ProcessEntry entry) {
    if (entry.id > profile_.processes.size()) throw Error("its processes are not numbered in order.");
    if (entry.id == profile_.processes.size()) profile_.processes.emplace_back();
    profile_.processes[entry.id] = std::move(entry.process);
  }

  void set_thread(const schema::ThreadEntry& entry) {
    if (entry.id > profile_.threads.size()) throw Error("its threads are not numbered in order.");
    if (entry.id == profile_.threads.size()) profile_.threads.emplace_back();
    profile_.threads[entry.id] = entry.thread;
  }

  Stack take_stack(pbf_reader& in) {
    Stack stack;
    for (pbf_reader message = message_field(in); message.next(1);) repeated_field(message, stack, kMaxStackDepth);
    budget_.spend(2 * stack.size() * sizeof(FrameId));
    return stack;
  }

  template <class T>
  T take(pbf_reader& in) {
    budget_.spend(sizeof(T));
    T value{};
    read(in, value);
    return value;
  }

  template <class T>
  void read(pbf_reader& in, T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(integer_field(in));
    } else {
      for (pbf_reader message = message_field(in); message.next();) {
        const std::uint32_t found = message.tag();
        bool known = false;
        schema::fields(value, [&](std::uint32_t tag, auto& member) {
          if (tag != found) return;
          known = true;
          read(message, member);
        });
        if (!known) message.skip();
      }
    }
  }

  static void read(pbf_reader& in, double& value) { value = double_field(in); }
  static void read(pbf_reader& in, Nanoseconds& value) { value = Nanoseconds(integer_field(in)); }

  static void read(pbf_reader& in, std::chrono::sys_time<Nanoseconds>& value) {
    value = std::chrono::sys_time<Nanoseconds>(Nanoseconds(integer_field(in)));
  }

  void read(pbf_reader& in, std::string& value) {
    value = bytes_field(in);
    budget_.spend(value.size());
  }

  void read(pbf_reader& in, std::map<std::string, std::string>& entries) {
    std::string key;
    std::string value;
    for (pbf_reader entry = message_field(in); entry.next();) {
      if (entry.tag() > 2) {
        entry.skip();
      } else {
        read(entry, entry.tag() == 1 ? key : value);
      }
    }
    entries[key] = value;
  }

  template <class T>
  void read(pbf_reader& in, std::optional<T>& value) {
    value = take<T>(in);
  }

  template <class T>
  void read(pbf_reader& in, std::vector<T>& values) {
    values.push_back(take<T>(in));
  }

  Profile& profile_;
  MemoryBudget budget_;
  bool complete_ = false;
};

void inflate_block(Inflater& inflater, std::string_view& bytes, std::string& block) {
  constexpr std::size_t kStep = std::size_t{64} << 10;
  block.clear();
  for (bool more = true; more;) {
    const std::size_t size = block.size();
    if (size > kMaxBinaryBytes) throw Error("one of its blocks decompresses to over 1 GiB, which is past the limit.");
    block.resize(size + kStep);
    const std::size_t produced = inflater.inflate(bytes, std::span(block).subspan(size));
    block.resize(size + produced);
    more = inflater.state() == Inflater::State::kInMember && produced == kStep;
  }
}

/// Returns what is wrong with the file's end, if anything.
std::optional<std::string> decode_blocks(std::string_view bytes, Profile& profile) {
  const std::string cut_off = "is cut off: its run was killed or is still going, or a part of the file was lost";
  RecordDecoder decoder(profile);
  Inflater inflater;
  std::string block;
  while (!bytes.empty()) {
    if (decoder.complete()) return "has more bytes after its end, which were not read";
    inflate_block(inflater, bytes, block);
    if (inflater.state() == Inflater::State::kDamaged) return "is damaged, and was cut off at that place";
    try {
      decoder.decode_block(block);
    } catch (const protozero::exception&) {
      if (inflater.state() == Inflater::State::kMemberEnded) throw Error("one of its records is malformed.");
    }
  }
  if (decoder.complete() && inflater.state() == Inflater::State::kMemberEnded) return std::nullopt;
  return cut_off;
}

Profile decode_checked(std::string_view bytes, const std::string& name) {
  if (bytes.empty()) {
    return {.origin = Origin::kRecord,
            .warnings = {{name + " is empty: what was to write it failed, or it was cut off at its first byte."}}};
  }
  if (!is_profile(bytes)) throw Error("it was not written by `causal run` or `causal record`.");
  bytes.remove_prefix(std::min(bytes.size(), schema::kMagic.size()));
  if (!bytes.empty()) {
    if (bytes.front() != schema::kVersion) {
      throw Error("it is in version " + std::to_string(static_cast<unsigned char>(bytes.front())) +
                  " of the file format, and this release reads version 1.\n  Install a later release of causal.");
    }
    bytes.remove_prefix(1);
  }
  Profile profile;
  profile.origin = Origin::kRecord;
  const std::optional<std::string> trouble = decode_blocks(bytes, profile);
  if (const auto defect = find_defect(profile)) throw Error(*defect + ".");
  profile.command = without_secrets(profile.command);  // Earlier releases stored them.
  if (trouble) {
    // The time that a block covers is stored at its end.
    for (const Sample& sample : profile.samples) profile.elapsed = std::max(profile.elapsed, sample.time);
    for (const Usage& usage : profile.usage) profile.elapsed = std::max(profile.elapsed, usage.time);
    profile.warnings.push_back({name + " " + *trouble + ". What came before is shown."});
  }
  return profile;
}

}  // namespace

bool is_profile(std::string_view head) { return schema::kMagic.starts_with(head.substr(0, schema::kMagic.size())); }

Profile decode_profile(std::string_view bytes, const std::string& name) {
  try {
    return decode_checked(bytes, name);
  } catch (const Error& error) {
    throw Error("cannot read " + name + ": " + error.what());
  }
}

}  // namespace causal::profile
