#include "libcausal/profile/compression.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <climits>
#include <new>

#include "libcausal/base/error.h"
#include "libcausal/profile/limits.h"

namespace causal::inline profile {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr int kMemoryLevel = 8;

void point_at(z_stream& stream, std::string_view input, std::span<char> output) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = std::min<std::size_t>(input.size(), UINT_MAX);
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = std::min<std::size_t>(output.size(), UINT_MAX);
}

}  // namespace

std::string gzip(std::string_view bytes) {
  if (bytes.size() > kMaxBinaryBytes) throw Error("more than 1 GiB cannot be written as one piece.");
  z_stream stream{};
  // The fastest level, since a recorder shares its cores with the program.
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string result(deflateBound(&stream, bytes.size()), '\0');
  point_at(stream, bytes, result);
  deflate(&stream, Z_FINISH);
  result.resize(stream.total_out);
  deflateEnd(&stream);
  return result;
}

Inflater::Inflater() : stream_(std::make_unique<z_stream>()) {
  if (inflateInit2(stream_.get(), kGzipWindowBits) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

std::size_t Inflater::inflate(std::string_view& input, std::span<char> output) {
  if (state_ == State::kMemberEnded) inflateReset(stream_.get());
  point_at(*stream_, input, output);
  const int status = ::inflate(stream_.get(), Z_NO_FLUSH);
  if (status == Z_STREAM_END) {
    state_ = State::kMemberEnded;
  } else {
    state_ = status == Z_OK || status == Z_BUF_ERROR ? State::kInMember : State::kDamaged;
  }
  const std::size_t consumed = reinterpret_cast<const char*>(stream_->next_in) - input.data();
  const std::size_t produced = reinterpret_cast<char*>(stream_->next_out) - output.data();
  input.remove_prefix(consumed);
  consumed_ += consumed;
  produced_ += produced;
  if (is_decompression_bomb(consumed_, produced_)) {
    throw Error(
        "it decompresses to over 128 MiB and over 400 times its size, which is past the limit.\n"
        "  If it really is a profile, decompress it first.");
  }
  return produced;
}

}  // namespace causal::profile
