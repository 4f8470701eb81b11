// zlib directly: a stream that was cut off must give up all that it holds, and Boost's filters throw that away.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct z_stream_s;

namespace causal::inline profile {

/// One gzip member.
std::string gzip(std::string_view bytes);

/// Decompresses gzip members, one after another.
class Inflater {
 public:
  enum class State { kInMember, kMemberEnded, kDamaged };

  Inflater();
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  /// Consumes `input` until it runs out, `output` is full or a member ends, and returns the bytes written.
  /// Throws `Error` for a decompression bomb.
  std::size_t inflate(std::string_view& input, std::span<char> output);
  [[nodiscard]] State state() const { return state_; }

 private:
  std::unique_ptr<z_stream_s> stream_;
  State state_ = State::kInMember;
  std::uint64_t consumed_ = 0;
  std::uint64_t produced_ = 0;
};

}  // namespace causal::profile
