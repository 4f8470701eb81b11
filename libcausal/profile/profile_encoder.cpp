#include "libcausal/profile/profile_encoder.h"

#include <protozero/pbf_writer.hpp>
#include <span>
#include <utility>

#include "libcausal/base/secrets.h"
#include "libcausal/profile/compression.h"
#include "libcausal/profile/file_schema.h"

namespace causal::inline profile {
namespace {

/// Writes the fields of one Protocol Buffers message.
class FieldWriter {
 public:
  explicit FieldWriter(protozero::pbf_writer& message) : message_(message) {}

  template <class T>
  void operator()(std::uint32_t tag, const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      message_.add_int64(tag, static_cast<std::int64_t>(value));
    } else {
      protozero::pbf_writer nested(message_, tag);
      schema::fields(value, FieldWriter(nested));
    }
  }

  void operator()(std::uint32_t tag, double value) { message_.add_double(tag, value); }
  void operator()(std::uint32_t tag, const std::string& value) { message_.add_string(tag, value); }
  void operator()(std::uint32_t tag, Nanoseconds value) { message_.add_int64(tag, value.count()); }
  void operator()(std::uint32_t tag, std::chrono::sys_time<Nanoseconds> value) {
    (*this)(tag, value.time_since_epoch());
  }

  void operator()(std::uint32_t tag, const std::map<std::string, std::string>& entries) {
    for (const auto& [key, value] : entries) {
      protozero::pbf_writer entry(message_, tag);
      entry.add_string(1, key);
      entry.add_string(2, value);
    }
  }

  template <class T>
  void operator()(std::uint32_t tag, const std::optional<T>& value) {
    if (value) (*this)(tag, *value);
  }

  template <class T>
  void operator()(std::uint32_t tag, const std::vector<T>& values) {
    for (const T& value : values) (*this)(tag, value);
  }

 private:
  protozero::pbf_writer& message_;
};

/// The entries past `stored`, which then counts them too.
template <class T>
std::span<const T> take_new(const std::vector<T>& table, std::size_t& stored) {
  return std::span(table).subspan(std::min(std::exchange(stored, table.size()), table.size()));
}

template <class T>
std::string encode_message(const T& value) {
  std::string bytes;
  protozero::pbf_writer message(bytes);
  schema::fields(value, FieldWriter(message));
  return bytes;
}

std::string encode_stack(const Stack& stack) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_packed_uint32(1, stack.begin(), stack.end());
  return bytes;
}

}  // namespace

std::string ProfileEncoder::signature() { return std::string(schema::kMagic) + schema::kVersion; }

std::string ProfileEncoder::next_block(const Profile& profile, Ending ending) {
  std::string bytes;
  protozero::pbf_writer block(bytes);
  FieldWriter put(block);

  // Nothing refers to what comes after it, so a block that is cut off anywhere is still consistent.
  if (std::string description = encode_message(profile); description != description_) {
    description_ = std::move(description);
    block.add_message(schema::kDescription, description_);
  }
  for (const Frame& frame : take_new(profile.stacks.frames(), frames_)) put(schema::kFrame, frame);
  for (const Stack& stack : take_new(profile.stacks.stacks(), stacks_)) {
    block.add_message(schema::kStack, encode_stack(stack));
  }
  for (const ModuleInfo& module : take_new(profile.modules, modules_)) put(schema::kModule, module);
  for (ProcessId id = 0; id < profile.processes.size(); ++id) {
    if (id < processes_.size() && processes_[id] == profile.processes[id]) continue;
    if (id == processes_.size()) processes_.emplace_back();
    processes_[id] = profile.processes[id];
    put(schema::kProcess, schema::ProcessEntry{id, processes_[id]});
  }
  for (ThreadId id = 0; id < profile.threads.size(); ++id) {
    const Thread& thread = profile.threads[id];
    if (id < thread_names_.size() && thread_names_[id] == thread.name) continue;
    if (id == thread_names_.size()) thread_names_.emplace_back();
    thread_names_[id] = thread.name;
    // A process that sets a title often gives its thread the start of that as a name.
    schema::ThreadEntry entry{id, thread};
    if (profile.origin != Origin::kImport) entry.thread.name = without_secrets(thread.name);
    put(schema::kThread, entry);
  }
  for (const Point& point : take_new(profile.points, points_)) put(schema::kPoint, point);
  for (const Target& target : take_new(profile.targets, targets_)) put(schema::kTarget, target);
  for (const Warning& warning : take_new(profile.warnings, warnings_)) put(schema::kWarning, warning);

  put(schema::kPair, profile.pairs);
  put(schema::kCheck, profile.checks);
  put(schema::kPhase, profile.phases);
  put(schema::kUsage, profile.usage);
  put(schema::kProgress, profile.progress);
  put(schema::kRequest, profile.requests);
  put(schema::kSample, profile.samples);
  put(schema::kWake, profile.wakes);
  put(schema::kCriticalSample, profile.critical);
  put(schema::kElapsed, profile.elapsed);
  if (ending == Ending::kComplete) put(schema::kEnd, true);
  return gzip(bytes);
}

std::string encode_profile(const Profile& profile) {
  return ProfileEncoder::signature() + ProfileEncoder().next_block(profile, Ending::kComplete);
}

}  // namespace causal::profile
